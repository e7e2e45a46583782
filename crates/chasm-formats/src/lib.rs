//! Reads Tiled, LDtk, CSV and ASCII maps, and writes Tiled JSON. Knows nothing of scripts or drawing.
