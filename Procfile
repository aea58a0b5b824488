web: python -m demn serve --host 0.0.0.0 --port $PORT
