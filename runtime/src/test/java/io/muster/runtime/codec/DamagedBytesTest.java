package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.esotericsoftware.kryo.io.Output;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedBytesTest {
  private static final ObjectCodec CODEC =
      new ObjectCodec(List.of(), DamagedBytesTest.class.getClassLoader(), 500);
  private static final AtomicBoolean INITIALIZED = new AtomicBoolean();

  static final class Unregistered {
    static {
      INITIALIZED.set(true);
    }

    private Unregistered() {}
  }

  @Test
  void everyTruncationIsRefused() {
    for (byte[] whole : encodedSamples()) {
      for (int length = 0; length < whole.length; length++) {
        byte[] part = Arrays.copyOf(whole, length);
        assertThatIllegalArgumentException().isThrownBy(() -> CODEC.decode(part, Handles.NONE));
        assertThat(part).isEqualTo(Arrays.copyOf(whole, length));
      }
    }
  }

  @Test
  void aNamedClassIsRefusedBeforeItIsInitialized() {
    String name = Unregistered.class.getName();
    ObjectCodec strict = new ObjectCodec(List.of(), List.of(), true, CODEC.classLoader(), 500);
    Output named = new Output(256);
    named.writeBytes(new byte[] {1, 0});
    named.writeString(name);
    named.writeByte(1);
    Output lambda = new Output(256);
    // The lambda's tag and reference, and the description's tag and reference.
    lambda.writeBytes(CODEC.encode(Samples.adding(1, 2), Handles.NONE), 0, 5);
    lambda.writeString(name.replace('.', '/') + ".a.b.c.6.d.e.f.g");
    lambda.writeByte(0);
    for (Output out : List.of(named, lambda)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> strict.decode(out.toBytes(), Handles.NONE))
          .withMessageContaining(name);
    }
    assertThat(INITIALIZED).isFalse();
  }

  @Test
  void damagedBytesAndHugeLengthsNeedNoLargeHeap(@TempDir Path folder) throws Exception {
    ChildJvm.assertSucceeds(
        DamagedBytesTest.class, folder, "-Xmx24m", "-XX:+ExitOnOutOfMemoryError");
  }

  /** Ends normally only if each input gives a value or an IllegalArgumentException. */
  public static void main(String[] args) {
    Random random = new Random(1);
    byte[] huge = {-1, -1, -1, -1, 3};
    for (byte[] whole : encodedSamples()) {
      for (int at = 0; at < whole.length; at++) {
        decode(
            ByteBuffer.allocate(whole.length + 4)
                .put(whole, 0, at)
                .put(huge)
                .put(whole, at + 1, whole.length - at - 1)
                .array());
      }
      for (int round = 0; round < 40; round++) {
        byte[] changed = whole.clone();
        changed[random.nextInt(changed.length)] = (byte) random.nextInt();
        decode(changed);
        random.nextBytes(changed);
        decode(changed);
      }
    }
    // Each of these nested arrays claims nearly all the bytes.
    byte[] empty = CODEC.encode(new Object[0], Handles.NONE);
    Output nested = new Output(1 << 20);
    nested.writeBytes(empty, 0, empty.length - 1);
    for (int level = 0; level < 400; level++) {
      nested.writeVarInt(1_000_000, true);
      nested.writeBytes(new byte[] {1, 0, 1});
    }
    decode(nested.getBuffer());
  }

  private static boolean decode(byte[] bytes) {
    try {
      CODEC.decode(bytes, Handles.NONE);
      return true;
    } catch (IllegalArgumentException refused) {
      return false;
    }
  }

  private static List<byte[]> encodedSamples() {
    return Stream.of(
            Samples.exact(),
            Samples.printed(),
            Samples.unmodifiable(),
            Samples.views(),
            List.of(Samples.adding(1, 2), Samples.Bean.sample(), new Random(1), new double[130]))
        .flatMap(List::stream)
        .map(value -> CODEC.encode(value, Handles.NONE))
        .toList();
  }
}
