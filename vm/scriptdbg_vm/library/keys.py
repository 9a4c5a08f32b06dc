"""Godot's key codes, and what a browser's `KeyboardEvent.code` calls the same keys."""

from string import ascii_uppercase, digits

_SPECIAL = 1 << 22

_KEYS: dict[str, tuple[int, str]] = {
    "NONE": (0, ""),
    "ESCAPE": (_SPECIAL + 1, "Escape"),
    "TAB": (_SPECIAL + 2, "Tab"),
    "BACKSPACE": (_SPECIAL + 4, "Backspace"),
    "ENTER": (_SPECIAL + 5, "Enter"),
    "KP_ENTER": (_SPECIAL + 6, "NumpadEnter"),
    "INSERT": (_SPECIAL + 7, "Insert"),
    "DELETE": (_SPECIAL + 8, "Delete"),
    "PAUSE": (_SPECIAL + 9, "Pause"),
    "HOME": (_SPECIAL + 13, "Home"),
    "END": (_SPECIAL + 14, "End"),
    "LEFT": (_SPECIAL + 15, "ArrowLeft"),
    "UP": (_SPECIAL + 16, "ArrowUp"),
    "RIGHT": (_SPECIAL + 17, "ArrowRight"),
    "DOWN": (_SPECIAL + 18, "ArrowDown"),
    "PAGEUP": (_SPECIAL + 19, "PageUp"),
    "PAGEDOWN": (_SPECIAL + 20, "PageDown"),
    "SHIFT": (_SPECIAL + 21, "ShiftLeft ShiftRight"),
    "CTRL": (_SPECIAL + 22, "ControlLeft ControlRight"),
    "META": (_SPECIAL + 23, "MetaLeft MetaRight"),
    "ALT": (_SPECIAL + 24, "AltLeft AltRight"),
    "CAPSLOCK": (_SPECIAL + 25, "CapsLock"),
    **{f"F{number}": (_SPECIAL + 27 + number, f"F{number}") for number in range(1, 13)},
    "KP_MULTIPLY": (_SPECIAL + 129, "NumpadMultiply"),
    "KP_DIVIDE": (_SPECIAL + 130, "NumpadDivide"),
    "KP_SUBTRACT": (_SPECIAL + 131, "NumpadSubtract"),
    "KP_PERIOD": (_SPECIAL + 132, "NumpadDecimal"),
    "KP_ADD": (_SPECIAL + 133, "NumpadAdd"),
    **{f"KP_{digit}": (_SPECIAL + 134 + int(digit), f"Numpad{digit}") for digit in digits},
    "SPACE": (ord(" "), "Space"),
    "APOSTROPHE": (ord("'"), "Quote"),
    "COMMA": (ord(","), "Comma"),
    "MINUS": (ord("-"), "Minus"),
    "PERIOD": (ord("."), "Period"),
    "SLASH": (ord("/"), "Slash"),
    "SEMICOLON": (ord(";"), "Semicolon"),
    "EQUAL": (ord("="), "Equal"),
    "BRACKETLEFT": (ord("["), "BracketLeft"),
    "BACKSLASH": (ord("\\"), "Backslash"),
    "BRACKETRIGHT": (ord("]"), "BracketRight"),
    "QUOTELEFT": (ord("`"), "Backquote"),
    **{digit: (ord(digit), f"Digit{digit}") for digit in digits},
    **{letter: (ord(letter), f"Key{letter}") for letter in ascii_uppercase},
}

KEY_CODES = {f"KEY_{name}": code for name, (code, _) in _KEYS.items()}
BROWSER_NAMES = {code: tuple(names.split()) for code, names in _KEYS.values()}
