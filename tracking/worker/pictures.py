"""Sending Blender pictures to show."""

import math

import cv2

from ..arrays import Floats, Image, Ints
from ..overlay import draw_overlay
from .link import Link

PREVIEW_PIXELS = 352 * 264  # as RGBA, this fits a socket's buffer on a stock Linux


def send_picture(link: Link, picture: Image) -> None:
    payload = cv2.cvtColor(picture, cv2.COLOR_BGR2RGBA).tobytes()
    link.send("picture", payload, width=picture.shape[1], height=picture.shape[0])


def send_preview(link: Link, frame: Image, points: Floats | None, edges: Ints) -> None:
    scale = math.sqrt(PREVIEW_PIXELS / (frame.shape[0] * frame.shape[1]))
    send_picture(link, draw_overlay(frame, scale, points, edges))
