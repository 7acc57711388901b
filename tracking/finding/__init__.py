"""Finding a face in a picture, whichever engine's detector and landmarks do it."""
