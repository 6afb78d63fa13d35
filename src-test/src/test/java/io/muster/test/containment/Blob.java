package io.muster.test.containment;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;

/** A value that takes no memory until it is encoded, so that it can be larger than any heap. */
final class Blob implements KryoSerializable {
  private static final int BLOCK_BYTES = 1024;

  private int bytes;
  private byte[] received = {};

  Blob() {}

  Blob(long bytes) {
    this.bytes = (int) (bytes / BLOCK_BYTES * BLOCK_BYTES);
  }

  int bytes() {
    return bytes;
  }

  /** Tells whether this is a whole copy of the other. */
  boolean isCopyOf(Blob original) {
    boolean intact = received.length == original.bytes;
    for (int at = 0; intact && at < received.length; at += BLOCK_BYTES) {
      intact = received[at] == (byte) (at / BLOCK_BYTES);
    }
    return intact;
  }

  @Override
  public void write(Kryo kryo, Output out) {
    out.writeInt(bytes);
    byte[] block = new byte[BLOCK_BYTES];
    for (int i = 0; i < bytes / BLOCK_BYTES; i++) {
      block[0] = (byte) i;
      out.writeBytes(block);
    }
  }

  @Override
  public void read(Kryo kryo, Input in) {
    bytes = in.readInt();
    received = in.readBytes(bytes);
  }
}
