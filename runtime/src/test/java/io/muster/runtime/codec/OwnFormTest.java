package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.OptionalDataException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Classes that say how they are written, and what a Kryo set-up says for them. */
class OwnFormTest {
  private static class Tagged {
    String tag = "unset";
  }

  private static final class Tally extends Tagged implements Serializable {
    transient int count;
    transient Object subject;
    transient boolean validated;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeInt(count);
      out.writeObject(subject);
      out.writeUTF("for a later version");
      out.writeObject(List.of("unread"));
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      count = in.readUnsignedShort() << 16 | in.readUnsignedShort();
      subject = in.readObject();
      in.registerValidation(() -> validated = true, 0);
    }
  }

  private static final class Rows implements Externalizable {
    final transient List<int[]> rows = new ArrayList<>();

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      int[] scratch = new int[1000];
      for (int row = 1; row <= 2; row++) {
        scratch[0] = row;
        ((ObjectOutputStream) out).writeUnshared(scratch);
      }
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
      try {
        while (true) {
          rows.add((int[]) in.readObject());
        }
      } catch (OptionalDataException e) {
        assertThat(e.eof).isTrue();
      }
    }
  }

  private static final class Unit implements Serializable {
    static final Unit ONLY = new Unit();

    private Object readResolve() {
      return ONLY;
    }
  }

  private static final class Gauge implements KryoSerializable {
    transient long level;

    @Override
    public void write(Kryo kryo, Output out) {
      out.writeLong(level);
    }

    @Override
    public void read(Kryo kryo, Input in) {
      level = in.readLong();
    }
  }

  abstract static class Key {
    transient int number;
  }

  static final class RoomKey extends Key {}

  @DefaultSerializer(KeySerializer.class)
  static final class CarKey extends Key {}

  public static final class KeySerializer extends Serializer<Key> {
    @Override
    public void write(Kryo kryo, Output out, Key key) {
      kryo.writeObject(out, new ArrayList<>(List.of(key.number)));
    }

    @Override
    public Key read(Kryo kryo, Input in, Class<? extends Key> type) {
      Key key = kryo.newInstance(type);
      key.number = (Integer) kryo.readObject(in, List.class).get(0);
      return key;
    }
  }

  private static ObjectCodec setUpBy(boolean registeredOnly, Consumer<Kryo> setup) {
    return new ObjectCodec(List.of(), List.of(setup), registeredOnly, Copies.LOADER, 500);
  }

  private static void assertKeyTravels(ObjectCodec codec, Key key) {
    key.number = 12;
    Key copy = Copies.of(codec, key);
    assertThat(copy).hasSameClassAs(key);
    assertThat(copy.number).isEqualTo(12);
  }

  @Test
  void writeObjectAndReadObjectAreCalledWithinTheOneGraph() {
    Tally tally = new Tally();
    tally.tag = "inherited";
    tally.count = 70_000;
    tally.subject = new Tagged();
    List<Object> copy = Copies.of(List.of(tally, tally.subject));
    Tally got = (Tally) copy.get(0);
    assertThat(List.of(got.tag, got.count, got.subject, got.validated))
        .containsExactly("inherited", 70_000, copy.get(1), true);
  }

  @Test
  void anExternalizableMayReuseAnArrayAndReadToTheEnd() {
    assertThat(Copies.of(new Rows()).rows).map(row -> row[0]).containsExactly(1, 2);
  }

  @Test
  void everyReferenceGetsWhatReadResolveReturned() {
    assertThat(Copies.of(List.of(Unit.ONLY, Unit.ONLY))).containsExactly(Unit.ONLY, Unit.ONLY);
  }

  @Test
  void kryoSerializableAndTheAnnotationAreHonoured() {
    Gauge gauge = new Gauge();
    gauge.level = 3;
    assertThat(Copies.of(gauge).level).isEqualTo(3);
    assertKeyTravels(new ObjectCodec(List.of(), Copies.LOADER, 9), new CarKey());
  }

  @Test
  void aSerializerOfAnAbstractClassIsGivenTheConcreteOne() {
    List<Registration> keys = List.of(new Registration(Key.class, new KeySerializer()));
    assertKeyTravels(new ObjectCodec(keys, List.of(), true, Copies.LOADER, 9), new RoomKey());
  }

  @Test
  void aSetUpAddsSerializersAndRegistrations() {
    assertKeyTravels(
        setUpBy(false, kryo -> kryo.addDefaultSerializer(Key.class, KeySerializer.class)),
        new RoomKey());
    ObjectCodec strict = setUpBy(true, kryo -> kryo.register(CarKey.class));
    assertKeyTravels(strict, new CarKey());
    for (ObjectCodec codec :
        List.of(strict, setUpBy(false, kryo -> kryo.setRegistrationRequired(true)))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Copies.of(codec, new Gauge()))
          .withMessageContaining("not registered");
    }
  }

  @Test
  void aSetUpMayNotTurnReferencesOff() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Copies.of(setUpBy(false, kryo -> kryo.setReferences(false)), 1))
        .withMessageContaining("references");
  }

  @Test
  void theSerialFilterBindsBothEndsButNotTheCommonCollections(@TempDir Path folder)
      throws Exception {
    Files.write(
        folder.resolve("bytes"),
        new ObjectCodec(List.of(), Copies.LOADER, 9).encode(new Tally(), Handles.NONE));
    ChildJvm.assertSucceeds(OwnFormTest.class, folder, "-Djdk.serialFilter=!*");
  }

  /** Runs under a filter that rejects everything. */
  public static void main(String[] args) throws IOException {
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 9);
    byte[] bytes = Files.readAllBytes(Path.of(args[0], "bytes"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.encode(new Tally(), Handles.NONE))
        .withMessageContaining("serial filter");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.decode(bytes, Handles.NONE))
        .withMessageContaining("serial filter");
    Samples.exact().forEach(value -> assertThat(Copies.of(codec, value)).isEqualTo(value));
  }

  @Test
  void aSerializerMayChangeAnArrayThatItHasWritten() {
    ObjectCodec codec =
        setUpBy(
            false,
            kryo ->
                kryo.register(
                    RoomKey.class,
                    new Serializer<RoomKey>() {
                      @Override
                      public void write(Kryo own, Output out, RoomKey key) {
                        int[] scratch = new int[1000];
                        scratch[0] = key.number;
                        own.writeObject(out, scratch);
                        scratch[0] = -1;
                      }

                      @Override
                      public RoomKey read(Kryo own, Input in, Class<? extends RoomKey> type) {
                        RoomKey key = new RoomKey();
                        key.number = own.readObject(in, int[].class)[0];
                        return key;
                      }
                    }));
    assertKeyTravels(codec, new RoomKey());
  }
}
