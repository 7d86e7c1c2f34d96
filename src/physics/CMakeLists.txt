# Bullet in double precision, so that a level far from the origin behaves as one near it does.
pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet-float64)

epi_add_part(physics SOURCES body.cpp contact.cpp faces.cpp joint.cpp pairs.cpp query.cpp shape.cpp step.cpp
                             triangles.cpp world.cpp
             PRIVATE PkgConfig::bullet)
