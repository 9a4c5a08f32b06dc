"""Why a program hangs or races, and who changed a value. Adapters feed it; it knows no language."""
