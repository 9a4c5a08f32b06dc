"""A Pratt parser for expressions, and the types that they mention."""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import IntEnum, auto

from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.cursor import Cursor, at
from scriptdbg_vm.syntax.lexer import NAME, NODE_PATH, NUMBER, STRING, STRING_NAME, number_value


class Binding(IntEnum):
    """How tightly an operator binds, loosest first."""

    CAST = auto()
    TERNARY = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    IN = auto()
    COMPARISON = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    BIT_NOT = auto()
    POWER = auto()
    TYPE_TEST = auto()
    AWAIT = auto()
    POSTFIX = auto()


_PREFIX = {
    "not": Binding.NOT,
    "!": Binding.NOT,
    "-": Binding.SIGN,
    "+": Binding.SIGN,
    "~": Binding.BIT_NOT,
    "await": Binding.AWAIT,
}
_INFIX = {
    operator: binding
    for binding, operators in {
        Binding.CAST: "as",
        Binding.TERNARY: "if",
        Binding.OR: "or ||",
        Binding.AND: "and &&",
        Binding.IN: "in not",
        Binding.COMPARISON: "== != < <= > >=",
        Binding.BIT_OR: "|",
        Binding.BIT_XOR: "^",
        Binding.BIT_AND: "&",
        Binding.SHIFT: "<< >>",
        Binding.SUM: "+ -",
        Binding.PRODUCT: "* / %",
        Binding.POWER: "**",
        Binding.TYPE_TEST: "is",
        Binding.POSTFIX: ". [ (",
    }.items()
    for operator in operators.split()
}
_SYNONYMS = {"!": "not", "&&": "and", "||": "or"}
_KEYWORD_VALUES = {"true": True, "false": False, "null": None}
_TEXT_LITERALS: dict[str, type[ast.Literal | ast.StringNameLiteral | ast.NodePathLiteral]] = {
    STRING: ast.Literal,
    STRING_NAME: ast.StringNameLiteral,
    NODE_PATH: ast.NodePathLiteral,
}


class ExpressionParser(Cursor, ABC):
    @abstractmethod
    def lambda_(self) -> ast.Lambda: ...

    def expression(self, loosest: int = Binding.CAST) -> ast.Expression:
        with self.nested():
            left = self._operand()
            while _INFIX.get(self.kind, 0) >= loosest:
                left = self._infix(left)
                self.deepen()
        return left

    def arguments(self) -> tuple[ast.Expression, ...]:
        return self.listed("(", "before the arguments", self.expression)

    def type_name(self, *, allow_elements: bool = True) -> ast.TypeName:
        if self.kind != NAME:
            raise self.expected("a type")
        start = self.token
        names = self.dotted_names()
        if self.kind != "[":
            return ast.TypeName(names, **at(start))
        if not allow_elements:
            raise self.error("A typed collection cannot be an element type.", start)
        elements = self.listed("[", "", lambda: self.type_name(allow_elements=False))
        if not elements:
            raise self.error("Expected an element type between the brackets.", self.previous)
        return ast.TypeName(names, elements, **at(start))

    def dotted_names(self) -> tuple[str, ...]:
        names = [self.expect(NAME, "for a class").text]
        while self.accept("."):
            names.append(self.expect(NAME, 'after "."').text)
        return tuple(names)

    # What begins an expression

    def _operand(self) -> ast.Expression:
        token, kind = self.token, self.kind
        if kind == NAME:
            return ast.Name(self.advance().text, **at(token))
        if kind == NUMBER or self._at_signed_number():
            return self._number()
        if kind in _TEXT_LITERALS:
            return _TEXT_LITERALS[kind](self.advance().text, **at(token))
        if kind in _KEYWORD_VALUES:
            return ast.Literal(_KEYWORD_VALUES[self.advance().kind], **at(token))
        if kind in _PREFIX:
            self.advance()
            operand = self.expression(_PREFIX[kind])
            if kind == "await":
                return ast.Await(operand, **at(token))
            return ast.Unary(_SYNONYMS.get(kind, kind), operand, **at(token))
        match kind:
            case "(":
                with self.brackets("(", ""):
                    return self.expression()
            case "[":
                return ast.ArrayLiteral(self.listed("[", "", self.expression), **at(token))
            case "{":
                return self._dictionary()
            case "$" | "%":
                return self._get_node()
            case "self":
                return ast.Self(**at(self.advance()))
            case "super":
                return self._super_call()
            case "preload":
                return self._preload()
            case "func":
                return self.lambda_()
            case "yield":
                raise self.error('"yield" is from Godot 3. Use "await".', token)
        raise self.expected("an expression")

    def _at_signed_number(self) -> bool:
        sign, number = self.token, self.following
        return (
            self.kind in ("-", "+")
            and number.kind == NUMBER
            and number.text[0] != "."
            and (number.line, number.column) == (sign.line, sign.column + 1)
        )

    def _number(self) -> ast.Literal:
        start = self.token
        if start.kind != NUMBER:
            self.advance()
        digits = self.advance()
        try:
            value = number_value(digits.text)
        except ValueError:
            raise self.error("This is not a valid number.", digits) from None
        if start.kind == "-":
            value = -value
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise self.error("This number does not fit in a 64-bit integer.", start)
        return ast.Literal(value, **at(start))

    def _dictionary(self) -> ast.DictionaryLiteral:
        start = self.token
        separator = ""  # The first entry sets the style of all.

        def entry() -> tuple[ast.Expression, ast.Expression]:
            nonlocal separator
            key = self.expression()
            separator = separator or ("=" if self.kind == "=" else ":")
            self.expect(separator, "after the dictionary key")
            return self._named_key(key) if separator == "=" else key, self.expression()

        return ast.DictionaryLiteral(self.listed("{", "", entry), **at(start))

    def _named_key(self, key: ast.Expression) -> ast.StringNameLiteral:
        match key:
            case ast.Name(text) | ast.Literal(str(text)):
                return ast.StringNameLiteral(text, **at(key))
        raise self.error('A key before "=" must be a name or a string. Use ":" for others.', key)

    def _get_node(self) -> ast.GetNode:
        start = self.token
        path = "/" if self.accept("$") and self.accept("/") else ""
        while True:
            if self.accept("%"):
                path += "%"
            part = self.advance() if self.kind == STRING else self.any_word("in the node path")
            path += part.text
            if not self.accept("/"):
                return ast.GetNode(path, **at(start))
            path += "/"

    def _super_call(self) -> ast.SuperCall:
        start = self.advance()
        method = self.any_word('after "super."').text if self.accept(".") else None
        return ast.SuperCall(method, self.arguments(), **at(start))

    def _preload(self) -> ast.Preload:
        start = self.advance()
        arguments = self.arguments()
        if len(arguments) != 1:
            raise self.error('"preload" takes one path.', start)
        return ast.Preload(arguments[0], **at(start))

    # What continues an expression

    def _infix(self, left: ast.Expression) -> ast.Expression:
        token = self.token
        if token.kind == "(":
            if not isinstance(left, ast.Name | ast.Attribute):
                raise self.error('Only a name can be called. For a Callable, use ".call()".', token)
            return ast.Call(left, self.arguments(), **at(left))
        if token.kind == "[":
            with self.brackets("[", ""):
                return ast.Index(left, self.expression(), **at(token))
        self.advance()
        match operator := _SYNONYMS.get(token.kind, token.kind):
            case ".":
                return ast.Attribute(left, self.any_word('after "."').text, **at(token))
            case "as":
                return ast.Cast(left, self.type_name(), **at(token))
            case "is":
                negated = self.accept("not")
                test = ast.TypeTest(left, self.type_name(), **at(token))
                return self._negated(test) if negated else test
            case "if":
                condition = self.expression(Binding.TERNARY)
                self.expect("else", "in the conditional expression")
                return ast.Ternary(condition, left, self.expression(Binding.TERNARY), **at(token))
            case "not":
                self.expect("in", 'after "not"')
                right = self.expression(Binding.IN + 1)
                return self._negated(ast.Binary("in", left, right, **at(token)))
        right = self.expression(_INFIX[operator] + 1)
        node = ast.Logical if operator in ("and", "or") else ast.Binary
        return node(operator, left, right, **at(token))

    def _negated(self, test: ast.Expression) -> ast.Unary:
        self.deepen()
        return ast.Unary("not", test, **at(test))
