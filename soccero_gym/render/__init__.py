"""Pictures of a match, as text, as an image or in a window. Pillow and pygame are imported only to draw."""

from soccero_gym.render.modes import RENDER_METADATA, Renderer, render_image, render_text

__all__ = ["RENDER_METADATA", "Renderer", "render_image", "render_text"]
