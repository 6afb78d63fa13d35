package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.muster.Added;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.PieceWriter;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large primitive arrays as pieces of their own, beside the rest of an encoded value. */
class LargeArraysTest {
  private static final ObjectCodec CODEC = new ObjectCodec(List.of(), Copies.LOADER, 500);
  private static final List<Class<?>> TYPES =
      List.of(
          boolean.class,
          byte.class,
          char.class,
          short.class,
          int.class,
          long.class,
          float.class,
          double.class);

  record Holder(String name, Object first, @Added Object second) {}

  static final class Ring {
    double[] values;
    Ring next;
  }

  /** Writes one array twice, and changes it in between. */
  static final class Refilling implements Serializable {
    private static final long serialVersionUID = 1;
    transient int[] first;
    transient int[] second;

    private void writeObject(ObjectOutputStream out) throws IOException {
      int[] scratch = new int[50_000];
      for (int value = 1; value <= 2; value++) {
        Arrays.fill(scratch, value);
        out.writeUnshared(scratch);
      }
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      first = (int[]) in.readUnshared();
      second = (int[]) in.readUnshared();
    }
  }

  /** Fills in a length after it has written what the length counts. */
  static final class Backpatching implements KryoSerializable {
    long[] values = new long[1000];
    int bytes;

    @Override
    public void write(Kryo kryo, Output out) {
      int start = out.position();
      out.writeInt(0);
      kryo.writeObject(out, values);
      int end = out.position();
      out.setPosition(start);
      out.writeInt(end - start);
      out.setPosition(end);
    }

    @Override
    public void read(Kryo kryo, Input in) {
      bytes = in.readInt();
      values = kryo.readObject(in, long[].class);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void theBytesAreTheSameHoweverTheyAreHeldCutAndMoved(int seed) throws IOException {
    Random random = new Random(seed);
    List<Object> value = new ArrayList<>();
    for (Class<?> type : TYPES) {
      Object shared = randomArray(type, random);
      value.add(new Holder("x".repeat(random.nextInt(9)), shared, randomArray(type, random)));
      value.add(shared);
    }
    Collections.shuffle(value, random);
    byte[] expected = CODEC.encode(value, Handles.NONE);
    for (PieceWriter out : List.of(new PieceWriter(), PieceWriter.lending())) {
      Pieces sent = encode(value, out);
      assertThat(sent.toArray()).isEqualTo(expected);
      byte[] otherTable = encode(List.of(new short[9000], new long[900]), null).arrayTable();
      for (byte[] table : List.of(sent.arrayTable(), Pieces.NO_ARRAYS, otherTable)) {
        for (boolean framed : List.of(true, false)) {
          Pieces got = Pieces.allocate(sent.length(), table, true);
          moveInAnyOrder(sent, got, framed, random);
          assertThat(got.toArray()).isEqualTo(expected);
          // The bytes show every bit of the copy, and what it shares.
          assertThat(CODEC.encode(decode(got), Handles.NONE)).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void onlyASoleReaderGetsTheArrayThatThePiecesHold() throws IOException {
    double[] values = new double[1000];
    Pieces lent = encode(new Holder("", values, null), PieceWriter.lending());
    assertThat(((Holder) decode(lent)).first()).isEqualTo(values).isNotSameAs(values);
    assertThat(((Holder) decode(lent.forSoleReader())).first()).isSameAs(values);
  }

  @Test
  void aWriterThatDoesNotLendKeepsWhatTheArraysHeld() throws IOException {
    long[] values = new long[1000];
    Pieces pieces = encode(new Holder("", values, values), null);
    Arrays.fill(values, 1);
    Arrays.fill((long[]) ((Holder) decode(pieces)).first(), 2);
    assertThat((long[]) ((Holder) decode(pieces)).second()).containsOnly(0);
  }

  @Test
  void aCycleThatSharesAnArrayStaysSo() throws IOException {
    Ring ring = new Ring();
    ring.next = new Ring();
    ring.next.next = ring;
    ring.values = new Random(1).doubles(20_000).toArray();
    ring.next.values = ring.values;
    Ring copy = (Ring) decode(encode(ring, null).forSoleReader());
    assertThat(copy.next.next).isSameAs(copy);
    assertThat(copy.values).isEqualTo(ring.values).isSameAs(copy.next.values);
  }

  @Test
  void anArrayThatUsersCodeHandsOverIsCopiedAtOnce() throws IOException {
    Refilling copy = (Refilling) decode(encode(new Refilling(), PieceWriter.lending()));
    assertThat(copy.first).containsOnly(1);
    assertThat(copy.second).containsOnly(2);
  }

  @Test
  void aSerializerMayGoBackOverAnArrayThatFitsItsBuffer() throws IOException {
    Backpatching copy = (Backpatching) decode(encode(new Backpatching(), PieceWriter.lending()));
    assertThat(copy.bytes).isBetween(8004, 8050);
  }

  @Test
  void theTableStaysSmallAndKeepsTheLargestArrays() throws IOException {
    assertThat(encode(new float[3000][1024], PieceWriter.lending()).arrayTable())
        .hasSizeLessThan(40);
    byte[][] ragged = new byte[1000][];
    Arrays.setAll(ragged, row -> new byte[row == 900 ? 1 << 20 : 4096 + row]);
    Pieces sent = encode(ragged, PieceWriter.lending());
    assertThat(sent.arrayTable()).hasSizeLessThanOrEqualTo(4096);
    Pieces got = Pieces.allocate(sent.length(), sent.arrayTable(), true);
    moveInAnyOrder(sent, got, true, new Random(1));
    byte[][] copy = (byte[][]) decode(got);
    assertThat(copy).isDeepEqualTo(ragged);
    assertThat(((byte[][]) decode(got))[900]).isSameAs(copy[900]);
  }

  private static Object randomArray(Class<?> type, Random random) {
    Object array = Array.newInstance(type, random.nextInt(random.nextBoolean() ? 6000 : 40_000));
    for (int i = 0; i < Array.getLength(array); i++) {
      long bits = random.nextLong();
      switch (type.getName()) {
        case "boolean" -> Array.setBoolean(array, i, bits < 0);
        case "byte" -> Array.setByte(array, i, (byte) bits);
        case "char" -> Array.setChar(array, i, (char) bits);
        case "short" -> Array.setShort(array, i, (short) bits);
        case "int" -> Array.setInt(array, i, (int) bits);
        case "long" -> Array.setLong(array, i, bits);
        case "float" -> Array.setFloat(array, i, Float.intBitsToFloat((int) bits));
        default -> Array.setDouble(array, i, Double.longBitsToDouble(bits));
      }
    }
    return array;
  }

  private static void moveInAnyOrder(Pieces from, Pieces to, boolean framed, Random random) {
    List<int[]> stretches = new ArrayList<>();
    for (int done = 0, count; done < from.length(); done += count) {
      count = Math.min(from.length() - done, random.nextInt(random.nextBoolean() ? 9 : 20_000));
      stretches.add(new int[] {done, count});
    }
    Collections.shuffle(stretches, random);
    FrameBuffer frame = new FrameBuffer(ByteBuffer.allocateDirect(20_008));
    for (int[] stretch : stretches) {
      if (framed) {
        Span.ofObject(from).writeTo(frame, 8, stretch[0], stretch[1]);
        Span.ofObject(to).readFrom(frame, 8, stretch[0], stretch[1]);
      } else {
        Span.copy(Span.ofObject(from), stretch[0], Span.ofObject(to), stretch[0], stretch[1]);
      }
    }
  }

  private static Pieces encode(Object value, PieceWriter writer) throws IOException {
    PieceWriter out = writer != null ? writer : new PieceWriter();
    CODEC.write(value, Handles.NONE, out);
    return out.finish();
  }

  private static Object decode(Pieces pieces) throws IOException {
    return CODEC.read(pieces.stream(), pieces.length(), Handles.NONE);
  }
}
