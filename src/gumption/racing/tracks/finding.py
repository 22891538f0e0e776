"""From what a user calls a track to the track."""

import re
from pathlib import Path

from gumption.core.errors import InputError, unknown_name
from gumption.core.files import is_file
from gumption.racing.torcs.installation import installed_tracks
from gumption.racing.tracks.outlines import BUILT_IN, built_in, generated
from gumption.racing.tracks.torcs_file import read_track
from gumption.racing.tracks.track import Track

TrackSource = str | Path | Track
DEFAULT_TRACK, DEFAULT_TORCS_TRACK = BUILT_IN[0], "g-track-1"


def track(source: TrackSource = DEFAULT_TRACK) -> Track:
    """One of ours, `random-SEED`, a TORCS track file or its folder, or an installed TORCS track."""
    if isinstance(source, Track):
        return source
    name, path = str(source).strip().lower(), Path(source).expanduser()
    if name in BUILT_IN:
        return built_in(name)
    if drawn := re.fullmatch(r"random(?:[-:_ ](\d{1,18}))?", name):
        return generated(int(drawn[1] or 0))
    if is_file(inside := path / f"{path.resolve().name}.xml"):
        return read_track(inside)
    if is_file(path) or name.endswith(".xml"):
        return read_track(path)
    if name in (installed := installed_tracks()):
        return read_track(installed[name])
    error = unknown_name("track", str(source), [*BUILT_IN, "random-1", *installed])
    if not installed:
        raise InputError(f"{error} For TORCS's own tracks, see `gumption race doctor`.")
    raise error
