"""Finding a reply's final answer and deciding its verdict."""
