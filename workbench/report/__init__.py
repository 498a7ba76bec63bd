"""Documents that leave the tool: their blocks, their plots, and how they are written as HTML or Markdown."""
