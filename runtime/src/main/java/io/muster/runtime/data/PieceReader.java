package io.muster.runtime.data;

import java.io.InputStream;

/**
 * Reads {@link Pieces} once, from start to end. A read stops at the end of a piece. So a decoder
 * that reads ahead does not copy from an array piece, which it may later take whole with {@link
 * #readArray}.
 */
public final class PieceReader extends InputStream {
  private final Pieces pieces;
  private int position;

  PieceReader(Pieces pieces) {
    this.pieces = pieces;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int at, int room) {
    checkHeap();
    if (position == pieces.length()) {
      return room > 0 ? -1 : 0;
    }
    int taken = Math.min(room, pieces.runAt(position));
    pieces.copyTo(position, into, at, taken);
    position += taken;
    return taken;
  }

  /**
   * Returns the array whose bytes begin at an index. The caller may keep and change that array. The
   * next read begins after those bytes.
   */
  public Object readArray(int index, Class<?> arrayType, int length) {
    ElementType type = ElementType.ofArray(arrayType);
    Object array = pieces.arrayAt(index, type, length);
    position = index + (int) type.bytes(length);
    checkHeap();
    return array;
  }

  /** Returns the length of the longest piece that is not an array piece. */
  public int longestRead() {
    int longest = 0;
    for (Span piece : pieces.pieces()) {
      longest = Math.max(longest, piece.type() == ElementType.OBJECT ? piece.length() : 0);
    }
    return longest;
  }

  private void checkHeap() {
    if (pieces.length() > Pieces.PIECE_BYTES) {
      Headroom.check();
    }
  }
}
