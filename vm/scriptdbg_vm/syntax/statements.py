"""Statements, and the functions and lambdas that hold them."""

from __future__ import annotations

from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.cursor import at
from scriptdbg_vm.syntax.expressions import ExpressionParser
from scriptdbg_vm.syntax.lexer import ANNOTATION, NAME, Token
from scriptdbg_vm.syntax.patterns import parse_patterns
from scriptdbg_vm.syntax.source import Source

_ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "**=", "<<=", ">>=", "&=", "|=", "^="})
_BARE_STATEMENTS: dict[str, type[ast.Pass | ast.Breakpoint | ast.Break | ast.Continue]] = {
    "pass": ast.Pass,
    "breakpoint": ast.Breakpoint,
    "break": ast.Break,
    "continue": ast.Continue,
}
_ANNOTATIONS = frozenset({
    "abstract", "export", "icon", "onready", "rpc", "static_unload", "tool",
    "warning_ignore", "warning_ignore_restore", "warning_ignore_start",
})  # fmt: skip


class StatementParser(ExpressionParser):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._in_loop = False

    def block(self, owner: str, *, in_loop: bool | None = None) -> ast.Block:
        outer = self._in_loop
        self._in_loop = outer if in_loop is None else in_loop
        statements = []
        with self.nested():
            for _ in self.block_items(owner):
                if not (self.annotations() and self.at_item_end()):
                    statements.append(self._statement())
        self._in_loop = outer
        return tuple(statements)

    def annotations(self) -> list[ast.Annotation]:
        """Reads those that stand here, up to the end of the line."""
        annotations = []
        while self.kind == ANNOTATION:
            token = self.advance()
            if token.text not in _ANNOTATIONS and not token.text.startswith("export_"):
                raise self.error(f'There is no annotation "@{token.text}".', token)
            arguments = self.arguments() if self.kind == "(" else ()
            annotations.append(ast.Annotation(token.text, arguments, **at(token)))
        return annotations

    def _statement(self) -> ast.Statement:
        token = self.token
        if token.kind in ("break", "continue") and not self._in_loop:
            raise self.error(f'"{token.kind}" is only allowed inside a loop.', token)
        if token.kind in _BARE_STATEMENTS:
            return _BARE_STATEMENTS[token.kind](**at(self.advance()))
        match token.kind:
            case "var":
                return self.variable()
            case "const":
                return self.constant()
            case "if":
                return self._if()
            case "while":
                self.advance()
                condition = self.expression()
                body = self.block('the "while" condition', in_loop=True)
                return ast.While(condition, body, **at(token))
            case "for":
                return self._for()
            case "return":
                self.advance()
                return ast.Return(None if self.at_item_end() else self.expression(), **at(token))
            case "assert":
                return self._assert()
            case "elif" | "else":
                raise self.error(f'This "{token.kind}" lines up with no "if".', token)
        if self.at_word("match") and self.following.kind not in (".", *_ASSIGNMENTS):
            return self._match()
        statement = self.expression_or_assignment()
        if isinstance(statement, ast.ExpressionStatement) and token.kind == "func":
            message = "A function cannot be declared here. Assign a lambda to a variable."
            raise self.error(message, token)
        return statement

    def expression_or_assignment(self) -> ast.ExpressionStatement | ast.Assignment:
        start = self.token
        target = self.expression()
        if self.kind not in _ASSIGNMENTS:
            return ast.ExpressionStatement(target, **at(start))
        if not isinstance(target, ast.Name | ast.Attribute | ast.Index):
            raise self.error("Only a variable, a property or an element can be assigned.", start)
        operator = self.advance().kind.removesuffix("=") or None
        return ast.Assignment(target, operator, self.expression(), **at(start))

    # Variables

    def variable(self) -> ast.Variable:
        start = self.advance()
        name = self.expect(NAME, "for the variable").text
        return ast.Variable(name, *self._type_and_value(), **at(start))

    def constant(self) -> ast.Constant:
        start = self.advance()
        name = self.expect(NAME, "for the constant").text
        type_name, _, value = self._type_and_value()
        if value is None:
            raise self.expected('"=" and the value of the constant')
        return ast.Constant(name, type_name, value, **at(start))

    def _type_and_value(self) -> tuple[ast.TypeName | None, bool, ast.Expression | None]:
        """Reads `: T = v`, `:= v` or a part of them. The flag is true for `:=`."""
        typed = not self._at_accessors() and self.accept(":")
        inferred = typed and self.kind == "="
        type_name = self.type_name() if typed and not inferred else None
        return type_name, inferred, self.expression() if self.accept("=") else None

    def _at_accessors(self) -> bool:
        after = self.following
        begins_line = after.indent is not None and not self._joined
        return self.kind == ":" and (begins_line or after.text in ("get", "set"))

    # Control flow

    def _if(self) -> ast.If:
        branches: list[ast.Branch] = []
        while not branches or self.continues_with("elif"):
            keyword = self.advance()
            condition = self.expression()
            body = self.block(f'the "{keyword.kind}" condition')
            branches.append(ast.Branch(condition, body, **at(keyword)))
        otherwise = self.block(f'"{self.advance().kind}"') if self.continues_with("else") else ()
        return ast.If(tuple(branches), otherwise, **at(branches[0]))

    def _for(self) -> ast.For:
        start = self.advance()
        name = self.expect(NAME, "for the loop variable").text
        type_name = self.type_name() if self.accept(":") else None
        self.expect("in", "after the loop variable")
        iterable = self.expression()
        body = self.block('the head of the "for" loop', in_loop=True)
        return ast.For(name, type_name, iterable, body, **at(start))

    def _assert(self) -> ast.Assert:
        start = self.advance()
        match self.arguments():
            case (condition,):
                return ast.Assert(condition, None, **at(start))
            case (condition, message):
                return ast.Assert(condition, message, **at(start))
        raise self.error('"assert" takes a condition and, if you like, a message.', start)

    def _match(self) -> ast.Match:
        start = self.advance()
        subject = self.expression()
        arms = []
        with self.nested():
            for _ in self.block_items("the value to match"):
                if not (self.annotations() and self.at_item_end()) and not self.accept("pass"):
                    arms.append(self._match_arm())
        return ast.Match(subject, tuple(arms), **at(start))

    def _match_arm(self) -> ast.MatchArm:
        start = self.token
        patterns = parse_patterns(self)
        guard = None
        if self.at_word("when"):
            self.advance()
            guard = self.expression()
        return ast.MatchArm(patterns, guard, self.block("the pattern"), **at(start))

    # Functions

    def lambda_(self) -> ast.Lambda:
        start = self.advance()
        name = self.advance().text if self.kind == NAME else None
        with self.nested():
            return ast.Lambda(self.function(start, name), **at(start))

    def function(self, start: Token, name: str | None, *, abstract: bool = False) -> ast.Function:
        """Reads what follows a function's name."""
        parameters, rest = self.parameters()
        return_type = self._return_type() if self.accept("->") else None
        if abstract and self.kind == ":":
            raise self.error("An abstract function cannot have a body.", self.token)
        body = () if abstract else self.function_body("the function's signature")
        return ast.Function(name, parameters, rest, return_type, body, **at(start))

    def function_body(self, owner: str) -> ast.Block:
        with self.lines_joined(False):
            return self.block(owner, in_loop=False)

    def _return_type(self) -> ast.TypeName:
        if self.kind == "void":
            return ast.TypeName(("void",), **at(self.advance()))
        return self.type_name()

    def parameters(self) -> tuple[tuple[ast.Parameter, ...], ast.Parameter | None]:
        """Returns the ordinary parameters and the rest parameter."""
        parameters: list[ast.Parameter] = []
        names: set[str] = set()
        rest: ast.Parameter | None = None
        for is_rest, parameter in self.listed("(", "before the parameters", self._parameter):
            if rest is not None:
                raise self.error("The rest parameter must come last.", rest)
            if parameter.name in names:
                raise self.error(f'There are two parameters called "{parameter.name}".', parameter)
            if is_rest and parameter.default:
                raise self.error("The rest parameter cannot have a default value.", parameter)
            if is_rest:
                rest = parameter
                continue
            if parameters and parameters[-1].default and not parameter.default:
                message = f'"{parameter.name}" needs a default value, as the one before it has one.'
                raise self.error(message, parameter)
            parameters.append(parameter)
            names.add(parameter.name)
        return tuple(parameters), rest

    def _parameter(self) -> tuple[bool, ast.Parameter]:
        is_rest = self.accept("...")
        name = self.expect(NAME, "for the parameter")
        return is_rest, ast.Parameter(name.text, *self._type_and_value(), **at(name))
