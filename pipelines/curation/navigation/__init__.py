"""Where each frame was taken, from the survey's own logs.

track = Track.load(Navigation(files=["dive.csv"]), out)
for rows in track.scan(["key", "latitude", "longitude", "depth"]): ...
"""
