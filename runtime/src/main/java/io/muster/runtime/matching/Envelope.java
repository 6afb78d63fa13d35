package io.muster.runtime.matching;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;

/** What the receiver knows of a message before the data comes: its source, tag, type and length. */
class Envelope {
  /** The capacity of a receive that allocates what it needs. */
  static final int ANY_COUNT = Integer.MAX_VALUE;

  int source;
  int tag;
  ElementType type = ElementType.BYTE;
  int count;
  long stamp;

  /**
   * Whether the sender sends the data unasked. If not, the receiver pulls the data by quoting
   * {@link #token}.
   */
  boolean eager;

  int token;

  /** For an object, its {@link Pieces#arrayTable}, which says where its large arrays lie. */
  byte[] arrayTable = Pieces.NO_ARRAYS;

  final void read(Header header) {
    source = header.source;
    tag = header.tag;
    type = header.type;
    eager = header.kind == Kind.EAGER;
    count = header.argument;
    stamp = header.stamp;
    token = header.token;
  }

  final void copyFrom(Envelope other) {
    source = other.source;
    tag = other.tag;
    type = other.type;
    eager = other.eager;
    count = other.count;
    stamp = other.stamp;
    token = other.token;
    arrayTable = other.arrayTable;
  }

  static String describe(ElementType type, int count) {
    return type == ElementType.OBJECT
        ? "an object"
        : type + (count == ANY_COUNT ? "[]" : "[" + count + "]");
  }
}
