"""The window of the `human` render mode."""

import os

from soccero_gym.compiling import Array
from soccero_gym.errors import require_extra


class Window:
    """Shows pictures, at most `fps` a second. Once the user has closed it, it shows nothing and waits for nothing."""

    def __init__(self, fps: int) -> None:
        require_extra("play", "pygame")
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        import pygame

        self._pygame = pygame
        self._clock = pygame.time.Clock()
        self.fps = fps
        self.closed = False

    def show(self, picture: Array) -> None:
        pygame, size = self._pygame, (picture.shape[1], picture.shape[0])
        if not pygame.display.get_init():
            pygame.display.init()
            pygame.display.set_caption("Soccero")
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()
            return
        screen = pygame.display.get_surface()
        if screen is None or screen.get_size() != size:
            screen = pygame.display.set_mode(size)
        screen.blit(pygame.image.frombuffer(picture.tobytes(), size, "RGB"), (0, 0))
        pygame.display.flip()
        self._clock.tick(self.fps)

    def close(self) -> None:
        self.closed = True
        self._pygame.display.quit()
