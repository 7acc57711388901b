"""Faces on the network: Live Link Face and VMC, in and out. Nothing here opens a socket until it is asked to."""
