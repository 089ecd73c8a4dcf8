"""The pages, tabs and dialogs of the window. Each is imported when first shown."""
