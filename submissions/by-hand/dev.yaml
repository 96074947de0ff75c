a:
b:
better:
