<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/epiphyte">
    <file>style.css</file>
    <file>icons/epi-cut.svg</file>
    <file>icons/epi-decor.svg</file>
    <file>icons/epi-dynamic.svg</file>
    <file>icons/epi-erase.svg</file>
    <file>icons/epi-group.svg</file>
    <file>icons/epi-instances.svg</file>
    <file>icons/epi-join.svg</file>
    <file>icons/epi-link.svg</file>
    <file>icons/epi-marker.svg</file>
    <file>icons/epi-move.svg</file>
    <file>icons/epi-paint.svg</file>
    <file>icons/epi-place.svg</file>
    <file>icons/epi-rotate.svg</file>
    <file>icons/epi-scale.svg</file>
    <file>icons/epi-select.svg</file>
    <file>icons/epi-snap.svg</file>
    <file>icons/epi-static.svg</file>
  </gresource>
</gresources>
