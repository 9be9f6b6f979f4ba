"""Stands in for the `java` that starts Maven or Gradle, which is the one thing that `mvn` and `./mvnw` share."""

import json
import os
import re

from gitforge.files import data_file
from gitforge.languages import wrappers

HOME_VARIABLE = "GIT_FORGE_JAVA_HOME"
"""Where the real Java is, while JAVA_HOME leads to this."""

_MAVEN = re.compile(r"org\.codehaus\.plexus\.classworlds\.launcher\.Launcher|org\.apache\.maven\.wrapper\.\w+")
_GRADLE = re.compile(
    r"org\.gradle\.(launcher\.Gradle|wrapper\.GradleWrapper)Main|.*/gradle-(wrapper|gradle-cli).*\.jar"
)
_MAVEN_OPTIONS = (
    "--fail-at-end",
    "-Dmaven.test.failure.ignore=true",  # or the modules that depend on a failed one are left out
    "-Dsurefire.skipAfterFailureCount=0",
    "-Dmaven.build.cache.enabled=false",
)
# For Maven's own JVM; tests get another. Less optimised code has larger frames, and javac recurses deeply.
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-Xss8m")
_IGNORED_FAILURES = re.compile(r"There are test failures|There was a timeout|for the individual test results")


def main(command: list[str]) -> int:
    java, *arguments = command
    is_maven = any(map(_MAVEN.fullmatch, arguments))
    if not is_maven and not any(map(_GRADLE.fullmatch, arguments)):
        wrappers.hand_over(command)
    if users_home := os.environ.get(HOME_VARIABLE):
        os.environ["JAVA_HOME"] = users_home
    report = wrappers.claim("java")
    report.write_text(json.dumps({"began": report.stat().st_mtime}) + "\n", encoding="ascii")
    if not is_maven:
        return wrappers.record([*command, "--continue", "--init-script", str(data_file("init.gradle"))], report)
    code = wrappers.record([java, *_QUICK_START, *arguments, *_MAVEN_OPTIONS], report)
    if code == 0 and _IGNORED_FAILURES.search(wrappers.recorded(report)):
        return 1
    return code
