"""Generating a face rig, on Blender's side: reading the meshes for the worker, and writing what it sends back."""
