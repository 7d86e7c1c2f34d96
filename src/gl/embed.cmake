# Writes the text of INPUT to the C file OUTPUT, as the string NAME.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
file(WRITE ${OUTPUT} "const char ${NAME}[] = {${characters} 0};\n")
