"""What logs call their columns."""

import re
from collections.abc import Iterable

CAMERA_CLOCK = ("subsecdatetimeoriginal", "subseccreatedate", "datetimeoriginal", "createdate")
"""Times copied from the images, which need no zone or offset to agree with them."""

_USUAL = {
    "name": "key path filepath filename filenamestring file imagefilename imagename imagefile "
    "photoname image photo name sourcefile",
    "time": f"{' '.join(CAMERA_CLOCK)} datetime timestamp takenat imagedatetime recordedtime "
    "isotime utc utcdatetime utctime gpstime unixtime epoch timesecs time",
    "date": "date utcdate gpsdate",
    "serial": "cameraserial cameraserialnumber bodyserialnumber serialnumber serial",
    "latitude": "usbllatitude usbllat sublatitude rovlatitude vehiclelatitude imagelatitude "
    "latitude lat decimallatitude gpslatitude",
    "longitude": "usbllongitude usbllon sublongitude rovlongitude vehiclelongitude imagelongitude "
    "longitude lon lng long decimallongitude gpslongitude",
    "altitude": "distancetoground metersaboveground imagemetersaboveground subdistance altimeter "
    "rovaltitude vehiclealtitude altitude alt",
    "depth": "pressuredepth subdepth rovdepth vehicledepth imagedepth depth",
    "heading": "heading yaw subheading rovheading vehicleheading imagecamerayawdegrees",
    "area": "area imagearea imageareasquaremeters",
}
USUAL_NAMES = {field: names.split() for field, names in _USUAL.items()}
"""For each field, best first, as `plain` spells them."""

_OUR_UNITS = re.compile(r"(?<=\w)[\W_]+(m|m2|m²|metres|meters|deg|degrees|dd|°|utc)[\])]?$")


def plain(name: str) -> str:
    """Without case, punctuation or a unit that is ours anyway. `Depth (ft)` is not `depth`."""
    return re.sub(r"[\W_]", "", _OUR_UNITS.sub("", name.lower()))


def usual_column(field: str, names: Iterable[str]) -> str | None:
    spelled = {plain(name): name for name in reversed(list(names))}
    return next((spelled[usual] for usual in USUAL_NAMES[field] if usual in spelled), None)
