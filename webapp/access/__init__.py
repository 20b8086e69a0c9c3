"""Who may use the app: the account that started it or the holder of its token, and never a page from another site."""
