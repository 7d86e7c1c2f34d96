// Succeeds if a level is refused for a position that is NaN, and loads once that is a number.
#include <epiphyte/level.h>

#include <stdio.h>

// A tetrahedron, whose first twelve bytes are given in base64.
static bool loads(const char *first_corner)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],"
             "\"nodes\":[{\"mesh\":0,\"extras\":{\"epi_body\":\"dynamic\"}}],"
             "\"meshes\":[{\"primitives\":[{\"mode\":5,\"attributes\":{\"POSITION\":0}}]}],"
             "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"}],"
             "\"bufferViews\":[{\"buffer\":0,\"byteLength\":48}],"
             "\"buffers\":[{\"byteLength\":48,\"uri\":\"data:application/octet-stream;base64,"
             "%sAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/\"}]}",
             first_corner);
    epi_error error;
    epi_level *level = epi_load_level_memory(text, strlen(text), NULL, &error);
    puts(level ? "It loads" : error.message);
    const bool loaded = level != NULL;
    epi_destroy_level(level);
    return loaded;
}

int main(void)
{
    return loads("AAAAAAAAAAAAAAAA") && !loads("AADAfwAAAAAAAAAA") ? 0 : 1;
}
