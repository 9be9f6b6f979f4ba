"""C and C++, and their relatives: Objective-C, C#, Swift, Dart and Zig."""

from gitforge.languages.language import Commands, Files, Grammar, Language

# A prototype is no definition. A function that returns a pointer has its name inside a declarator for each star.
_C_SYMBOLS = """
(function_definition
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (_ (function_declarator declarator: (identifier) @name))
    (_ (pointer_declarator (function_declarator declarator: (identifier) @name)))]
  (#not-match? @name "^(TYPED_)?TEST(_[FP])?$")) @function
(struct_specifier name: (type_identifier) @name body: (_)) @definition
(union_specifier name: (type_identifier) @name body: (_)) @definition
(enum_specifier name: (type_identifier) @name body: (_)) @definition
(type_definition declarator: [
  (type_identifier) @name
  (pointer_declarator (type_identifier) @name)
  (function_declarator (parenthesized_declarator (pointer_declarator (type_identifier) @name)))] @definition)
(preproc_def name: (_) @name value: (_)) @definition
(preproc_function_def name: (_) @name) @definition
"""
_METHOD = """
(function_declarator declarator: [
  (field_identifier) @name
  (qualified_identifier scope: [(namespace_identifier) @owner (template_type name: (_) @owner)]
    name: (identifier) @name)
  (qualified_identifier name: (qualified_identifier scope: (_) @owner name: (identifier) @name))])
"""
_CPP_SYMBOLS = f"""
{_C_SYMBOLS}
(class_specifier name: (type_identifier) @name body: (_)) @definition
(alias_declaration name: (_) @name) @definition
(function_definition declarator: [{_METHOD} (_ {_METHOD})]) @function

; GoogleTest's TEST(Suite, Name), and the TEST_CASE("…") of Catch2 and doctest
(function_definition
  declarator: (function_declarator
    declarator: (identifier) @macro
    parameters: (parameter_list . (parameter_declaration) @owner . (parameter_declaration) @name))
  (#match? @macro "^(TYPED_)?TEST(_[FP])?$")) @test
(call_expression function: (identifier) @macro arguments: (argument_list . (string_literal) @name)
  (#any-of? @macro "TEST_CASE" "SCENARIO")) @case
"""

LANGUAGE = Language(
    name="c",
    extensions="c h cc cpp cxx hpp hh m mm cs swift dart zig",
    grammars=(
        Grammar("c", "tree_sitter_c.language", _C_SYMBOLS),
        Grammar("h cc cpp cxx hpp hh", "tree_sitter_cpp.language", _CPP_SYMBOLS),
    ),
    files=Files(
        tests=r"_(test|spec)\.(c|cc|cpp|dart)$|^test[_-].+\.c$|[a-z0-9](Tests?|IT)\.(cs|swift)$",
        settings=r"\.cmake$|^cmakelists\.txt$",
    ),
    commands=Commands(build_tools="dotnet"),
)
