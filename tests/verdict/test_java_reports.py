"""Results from the real Maven and Gradle."""

import re
import shutil

import pytest
from support import needs

from gitforge.languages.java.reports import REPORTS

pytestmark = [pytest.mark.runners, needs("java")]

CART = "core/src/test/java/shop/CartTest.java"
WEB = "web/src/test/java/shop/WebTest.java"
BROKEN = "broken/src/test/java/BrokenTest.java"
SOURCES = {
    CART: """package shop;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class CartTest {
    @Test void fails() { Assertions.fail("wrong total"); }
    @Test @Disabled void later() {}
    @ParameterizedTest(name = "[{index}]") @ValueSource(ints = 7) void cases(int n) {}
    @Nested class Empty { @Test void passes() {} }
}""",
    WEB: """package shop;
import org.junit.jupiter.api.*;
class WebTest { @Test void startsNoReporter() { Assertions.assertNull(System.getenv("GIT_FORGE_REPORTS")); } }""",
    BROKEN: "class BrokenTest { Nowhere field; }",
}
STATES = {
    f"{CART}::CartTest::fails": "failed",
    f"{CART}::CartTest::later": "skipped",
    f"{CART}::CartTest::Empty::passes": "passed",
    f"{WEB}::WebTest::startsNoReporter": "passed",
    BROKEN: "not loaded",
}


def artifact(group, name, version):
    return f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"


def pom(body):
    return f"<project><modelVersion>4.0.0</modelVersion>{body}</project>"


def module(name, body=""):
    return pom(f"<parent>{artifact('shop', 'all', 1)}</parent><artifactId>{name}</artifactId>{body}")


MAVEN = {
    "pom.xml": pom(f"""{artifact("shop", "all", 1)}<packaging>pom</packaging>
<modules><module>core</module><module>web</module><module>broken</module></modules>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency>{artifact("org.junit.jupiter", "junit-jupiter", "5.10.2")}</dependency></dependencies>
<build><plugins><plugin>{artifact("org.apache.maven.plugins", "maven-surefire-plugin", "3.2.5")}</plugin></plugins></build>"""),
    "core/pom.xml": module("core"),
    "web/pom.xml": module(
        "web", f"<dependencies><dependency>{artifact('shop', 'core', 1)}</dependency></dependencies>"
    ),
    "broken/pom.xml": module("broken"),
    "core/target/surefire-reports/TEST-old.xml": '<testsuite><testcase classname="Old" name="tracked"/></testsuite>',
}
GRADLE = {
    "settings.gradle": "include 'core', 'web', 'broken'",
    "build.gradle": """subprojects {
    apply plugin: 'java'
    repositories { mavenCentral() }
    dependencies {
        testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
        testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'
    }
    test { useJUnitPlatform(); failFast = true }
}""",
}


def assert_explained(trial):
    assert "wrong total" in trial.reported[f"{CART}::CartTest::fails"].message
    assert re.search(REPORTS.missing_name, trial.reported[BROKEN].message)


@needs("mvn")
def test_maven(heard):
    assert heard(SOURCES | MAVEN, "mvn -B test") == STATES | {f"{CART}::CartTest::cases[1]": "passed"}
    assert_explained(heard.trial)


@needs("mvn")
def test_maven_still_exits_as_a_failure(heard):
    assert heard(SOURCES | MAVEN, "mvn -q test -pl core -Dtest=CartTest#fails") == {
        f"{CART}::CartTest::fails": "failed"
    }
    assert heard.trial.ran.code == 1


@pytest.mark.skipif(not shutil.which("gradle"), reason="needs gradle")
def test_gradle(heard):
    assert heard(SOURCES | GRADLE, "gradle --no-daemon test") == STATES | {f"{CART}::CartTest[1]": "passed"}
    assert_explained(heard.trial)
