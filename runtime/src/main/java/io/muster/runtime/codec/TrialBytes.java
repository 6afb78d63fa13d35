package io.muster.runtime.codec;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Queue;

/** The bytes of a trial copy, of any length. Each piece is dropped as soon as it has been read. */
@SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
final class TrialBytes extends OutputStream implements Enumeration<InputStream> {
  private final Queue<byte[]> chunks = new ArrayDeque<>();
  private long length;

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) {
    chunks.add(Arrays.copyOfRange(bytes, offset, offset + count));
    length += count;
  }

  ValueInput toInput() {
    return chunks.size() == 1
        ? new ValueInput(chunks.remove())
        : new ValueInput(new SequenceInputStream(this), length);
  }

  @Override
  public boolean hasMoreElements() {
    return !chunks.isEmpty();
  }

  @Override
  public InputStream nextElement() {
    return new ByteArrayInputStream(chunks.remove());
  }
}
