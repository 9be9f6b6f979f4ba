"""Java, and the languages that share its build tools: Kotlin, Scala and Groovy."""

import os

from gitforge.languages.language import (
    Commands,
    Files,
    Grammar,
    Language,
    Surroundings,
    Tests,
    runner_in,
)
from gitforge.model.paths import folder_of, name_of
from gitforge.model.proof_commands import Runner

_SYMBOLS = r"""
(class_declaration name: (_) @name) @definition
(interface_declaration name: (_) @name) @definition
(enum_declaration name: (_) @name) @definition
(record_declaration name: (_) @name) @definition
(annotation_type_declaration name: (_) @name) @definition
(constructor_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @function

(method_declaration
  (modifiers [(marker_annotation name: (_) @mark) (annotation name: (_) @mark)])
  name: (_) @name
  (#match? @mark "\\b(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)$")) @test
"""


def _runner(around: Surroundings) -> Runner | None:
    """Of two builds in one folder Maven's is taken, since it can run just the changed tests."""
    manifests = around.manifests("build.gradle", "build.gradle.kts", "pom.xml")
    if not manifests:
        return None
    outermost = manifests[-1].path
    root = folder_of(outermost)
    if name_of(outermost) == "pom.xml":
        maven = "./mvnw" if around.has(os.path.join(root, "mvnw")) else "mvn"
        selection = "-Dtest={changed_classes} -Dsurefire.failIfNoSpecifiedTests=false"
        return runner_in(root, f"{maven} -B test", selection=selection, source=outermost)
    gradle = "./gradlew" if around.has(os.path.join(root, "gradlew")) else "gradle"
    return runner_in(root, f"{gradle} test", source=outermost)


LANGUAGE = Language(
    name="java",
    extensions="java kt kts scala groovy",
    grammars=(Grammar("java", "tree_sitter_java.language", _SYMBOLS),),
    runner=_runner,
    called=r"[Jj]ava|Maven",
    files=Files(
        declaring=r"pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml",
        locking=r"gradle\.lockfile",
        tests=r"[a-z0-9](Tests?|IT)\.(java|kt|scala)$",
        settings=r"\.(gradle|properties)$",
        manifests=("pom.xml", "build.gradle"),
    ),
    tests=Tests(
        first_command="mvn -B test", first="src/test/**", runner_settings=r"^(junit-platform\.properties|testng\.xml)$"
    ),
    commands=Commands(
        file_runners="mvnw?|gradlew?",
        build_tools=r"mvn|gradle|\./gradlew|\./mvnw",
        target_tools="mvn|gradle",
        options=r"-Dtest=[\w.,#*]+",
    ),
    reports="gitforge.languages.java.reports",
    syntax="gitforge.languages.java.syntax",
)
