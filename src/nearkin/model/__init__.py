"""The saved model, and predictions for new rows."""
