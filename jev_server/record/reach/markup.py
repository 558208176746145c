"""XML manifests."""

from xml.etree import ElementTree


def elements(xml: str, tag: str) -> list[ElementTree.Element]:
    """Those of this name, in any namespace. A file that is broken, or that defines entities, has none."""
    try:
        found = ElementTree.fromstring(xml).iter() if xml and "<!ENTITY" not in xml else ()
    except (ElementTree.ParseError, ValueError):
        return []
    return [each for each in found if each.tag.rpartition("}")[2] == tag]
