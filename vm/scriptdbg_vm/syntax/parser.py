"""The parser's entries, and the grammar of classes and their members."""

from __future__ import annotations

from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.cursor import at
from scriptdbg_vm.syntax.lexer import END_OF_FILE, NAME, STRING
from scriptdbg_vm.syntax.source import Source
from scriptdbg_vm.syntax.statements import StatementParser

_SCRIPT_ANNOTATIONS = frozenset({"tool", "icon", "static_unload"})
_ANNOTATION_TARGETS: dict[str, tuple[tuple[type[ast.Member], ...], str]] = {
    "onready": ((ast.Variable,), "a variable"),
    "abstract": ((ast.Function, ast.Class), "a function or a class"),
}
_GODOT_3_KEYWORDS = {
    "tool": '"@tool"',
    "onready": '"@onready"',
    "export": '"@export"',
    "setget": '"get:" and "set(value):"',
}


def parse_script(source: Source) -> ast.Class:
    """Raises `CompileError` at the first problem."""
    return _ClassParser(source).script()


def parse_snippet(source: Source) -> ast.ExpressionStatement | ast.Assignment:
    """Parses one expression or assignment, such as a user types into a debugger."""
    parser = StatementParser(source)
    with parser.lines_joined(True):
        snippet = parser.expression_or_assignment()
        parser.accept(";")
        if parser.kind != END_OF_FILE:
            raise parser.expected("the end of the expression")
    return snippet


class _ClassParser(StatementParser):
    def script(self) -> ast.Class:
        script = ast.Class(None, None, (), line=1, column=1)
        self._class_body(script, is_script=True)
        return script

    def _class_body(self, cls: ast.Class, *, is_script: bool) -> None:
        members: list[ast.Member] = []
        pending: list[ast.Annotation] = []
        for _ in self.indented_items() if is_script else self.block_items("the class's name"):
            annotations = self.annotations()
            for annotation in annotations:
                if annotation.name in _SCRIPT_ANNOTATIONS:
                    cls.annotations += (annotation,)
                else:
                    pending.append(annotation)
            if (annotations and self.at_item_end()) or self.accept("pass") or self.accept(STRING):
                continue
            if self.kind == "extends" or (self.kind == "class_name" and is_script):
                if members:
                    raise self.error(f'"{self.kind}" must come before all members.', self.token)
                self._heading(cls)
                cls.annotations += tuple(pending)
            else:
                members.append(self._member(tuple(pending)))
            pending.clear()
        cls.members = tuple(members)

    def _heading(self, cls: ast.Class) -> None:
        """Reads `class_name`, `extends` or both."""
        if self.accept("class_name"):
            if cls.name is not None:
                raise self.error('A script can have only one "class_name".', self.previous)
            cls.name = self.expect(NAME, "for the class").text
        if self.accept("extends"):
            if cls.extends is not None:
                raise self.error('A class can have only one "extends".', self.previous)
            start = self.token
            path = self.advance().text if self.kind == STRING else None
            names = self.dotted_names() if path is None or self.accept(".") else ()
            cls.extends = ast.Extends(path, names, **at(start))

    def _member(self, annotations: tuple[ast.Annotation, ...]) -> ast.Member:
        static = self.accept("static")
        if static and self.kind not in ("var", "func"):
            raise self.expected('"var" or "func" after "static"')
        member: ast.Member
        match self.kind:
            case "var":
                member = self._property(static)
            case "func":
                member = self._method(static, any(a.name == "abstract" for a in annotations))
            case "class":
                member = self._inner_class()
            case "const":
                member = self.constant()
            case "signal":
                member = self._signal()
            case "enum":
                member = self._enum()
            case _:
                self._refuse_godot_3()
                raise self.expected('a declaration such as "var" or "func"')
        self._annotate(member, annotations)
        return member

    def _annotate(self, member: ast.Member, annotations: tuple[ast.Annotation, ...]) -> None:
        for annotation in annotations:
            if annotation.name in _ANNOTATION_TARGETS:
                targets, wording = _ANNOTATION_TARGETS[annotation.name]
                if not isinstance(member, targets):
                    raise self.error(f'"@{annotation.name}" must precede {wording}.', annotation)
        if isinstance(member, ast.Variable | ast.Function | ast.Class):
            member.annotations += annotations

    def _refuse_godot_3(self) -> None:
        if self.at_word(*_GODOT_3_KEYWORDS):
            word = self.token.text
            message = f'"{word}" is from Godot 3. Use {_GODOT_3_KEYWORDS[word]}.'
            raise self.error(message, self.token)

    def _method(self, static: bool, abstract: bool) -> ast.Function:
        start = self.advance()
        name = self.expect(NAME, "for the function").text
        function = self.function(start, name, abstract=abstract)
        function.static = static
        return function

    def _inner_class(self) -> ast.Class:
        start = self.advance()
        cls = ast.Class(self.expect(NAME, "for the class").text, None, (), **at(start))
        if self.kind == "extends":
            self._heading(cls)
        with self.nested():
            self._class_body(cls, is_script=False)
        return cls

    def _signal(self) -> ast.Signal:
        start = self.advance()
        name = self.expect(NAME, "for the signal").text
        parameters, rest = self.parameters() if self.kind == "(" else ((), None)
        if rest or any(parameter.default for parameter in parameters):
            raise self.error("A signal cannot have default values or a rest parameter.", start)
        return ast.Signal(name, parameters, **at(start))

    def _enum(self) -> ast.Enum:
        start = self.advance()
        name = self.advance().text if self.kind == NAME else None
        with self.lines_joined(True):
            enumerators = self.listed("{", "before the enum's values", self._enumerator)
        return ast.Enum(name, enumerators, **at(start))

    def _enumerator(self) -> ast.Enumerator:
        name = self.expect(NAME, "for the enum value")
        value = self.expression() if self.accept("=") else None
        return ast.Enumerator(name.text, value, **at(name))

    # Properties

    def _property(self, static: bool) -> ast.Variable:
        variable = self.variable()
        variable.static = static
        self._refuse_godot_3()
        if self.kind == ":":
            for _ in self.block_items("the variable"):
                self._accessor(variable)
                while self.accept(",") and not self.at_item_end():
                    self._accessor(variable)
        return variable

    def _accessor(self, variable: ast.Variable) -> None:
        if not self.at_word("get", "set"):
            raise self.expected('"get" or "set"')
        is_getter = self.token.text == "get"
        if variable.getter if is_getter else variable.setter:
            raise self.error(f'"{variable.name}" already has a "{self.token.text}".', self.token)
        accessor: ast.Function | ast.Name
        if self.following.kind == "=":
            self.advance()
            self.expect("=", "and the name of a method")
            method = self.expect(NAME, "for the accessor method")
            accessor = ast.Name(method.text, **at(method))
        else:
            accessor = self._inline_accessor(variable, is_getter)
        if is_getter:
            variable.getter = accessor
        else:
            variable.setter = accessor

    def _inline_accessor(self, variable: ast.Variable, is_getter: bool) -> ast.Function:
        start = self.advance()
        parameters, rest = ((), None) if is_getter and self.kind != "(" else self.parameters()
        if rest or len(parameters) != (0 if is_getter else 1):
            raise self.error('Write the accessors as "get:" and "set(value):".', start)
        body = self.function_body(f'"{start.text}"')
        name = f"@{variable.name}_{start.text}ter"
        return ast.Function(name, parameters, None, None, body, variable.static, **at(start))
