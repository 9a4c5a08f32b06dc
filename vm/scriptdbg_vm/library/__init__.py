"""What every script may call: global functions, and the methods of the value types."""
