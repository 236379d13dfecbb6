"""The browser game and the replay viewer. The pages only draw what Python sends them: they know no rules."""
