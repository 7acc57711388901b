"""Meshes in, a face rig out: finding the face, carrying the template's shapes over to it, and placing its bones.

Face space has X to the character's left, Y up and Z forward. Its origin is between the eyes, and its unit is the
distance from one eye to the other.
"""
