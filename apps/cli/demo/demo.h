// The demo level: a grove, generated as an ordinary glTF document.
#ifndef EPI_CLI_DEMO_H
#define EPI_CLI_DEMO_H

#include "gltf/document.h"

#define DEMO_TUFTS 200000u
#define DEMO_SEED 1u

// The same arguments give the same document. Whatever the seed, the camera node "Start" faces the bodies
// "Palm.0.Trunk", with its fronds "Palm.0.Frond.0" and so on, and "Tree.0", and they stand in the same places.
epi_document *demo_document(uint32_t tufts, uint64_t seed);

#endif
