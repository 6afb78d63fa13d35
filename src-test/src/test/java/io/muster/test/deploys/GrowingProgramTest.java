package io.muster.test.deploys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.CollectionSerializer;
import com.esotericsoftware.kryo.serializers.DeflateSerializer;
import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.bootstrap.Muster;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.codec.ProgramFingerprint;
import io.muster.runtime.codec.Registration;
import io.muster.test.launch.Sockets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Constants, registrations and serializers that differ between two builds. */
class GrowingProgramTest {
  /** GREEN, RED and GREEN of {@code enum Color { RED, GREEN }}, as version 1 stored them. */
  private static final byte[] VERSION_1 =
      Base64.getDecoder()
          .decode("AQBbTGphdmEubGFuZy5PYmplY3S7AQMBAUFwcCRDb2xvci95cnQ1NuoCAQEBAQEC");

  @TempDir private Path folder;

  private record Length(double value) {}

  private static class Metres extends Serializer<Length> {
    @Override
    public void write(Kryo kryo, Output out, Length length) {
      out.writeDouble(length.value());
    }

    @Override
    public Length read(Kryo kryo, Input in, Class<? extends Length> type) {
      return new Length(in.readDouble());
    }
  }

  private static final class Feet extends Metres {}

  private static final class Negated extends Serializer<Integer> {
    @Override
    public void write(Kryo kryo, Output out, Integer number) {
      out.writeVarInt(-number, false);
    }

    @Override
    public Integer read(Kryo kryo, Input in, Class<? extends Integer> type) {
      return -in.readVarInt(false);
    }
  }

  private Build colors(String constants) {
    return Build.of(
        folder,
        """
        enum Color { %s }
        static Object green() { return List.of(Color.GREEN, EnumSet.of(Color.GREEN), new EnumMap<>(Map.of(Color.GREEN, 1)),
          new ArrayList<>(Arrays.asList(Color.GREEN, null, Color.GREEN))); }
        static Object all() { return EnumSet.allOf(Color.class); }
        """
            .formatted(constants));
  }

  @Test
  void anAppendedConstantFailsOnlyItsOwnValuesAndAMovedOneIsRefused() {
    Build old = colors("RED, GREEN");
    Build longer = colors("RED, GREEN, BLUE");
    Build moved = colors("RED, BLUE, GREEN");
    for (Object copy : List.of(longer.open(old, "green"), old.open(longer, "green"))) {
      assertThat(copy).hasToString("[GREEN, [GREEN], {GREEN=1}, [GREEN, null, GREEN]]");
    }
    assertThat(longer.open(old, "all")).hasToString("[RED, GREEN]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> old.open(longer, "all"))
        .withMessageContaining("App$Color has no constant BLUE");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> moved.open(old, "green"))
        .withMessageContaining("only at the end");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> old.open(moved, "green"))
        .withMessageContaining("only at the end");

    for (Build reader : List.of(old, longer)) {
      assertThat(List.of((Object[]) Build.read(reader.codec(), VERSION_1, 1)))
          .hasToString("[GREEN, RED, GREEN]");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Build.read(moved.codec(), VERSION_1, 1))
        .withMessageContaining("App$Color");
  }

  private static ObjectCodec codec(Class<?> type, Serializer<?> serializer) {
    return new ObjectCodec(
        List.of(new Registration(type, serializer)), GrowingProgramTest.class.getClassLoader(), 9);
  }

  private static void assertEachReadsOnlyItsOwn(Object value, Serializer<?>... serializers) {
    for (int writer = 0; writer < serializers.length; writer++) {
      byte[] bytes = Build.store(codec(value.getClass(), serializers[writer]), value);
      for (int reader = 0; reader < serializers.length; reader++) {
        ObjectCodec codec = codec(value.getClass(), serializers[reader]);
        if (reader == writer) {
          assertThat(Build.read(codec, bytes, ObjectCodec.FORMAT)).hasToString(value.toString());
        } else {
          assertThatIllegalArgumentException()
              .isThrownBy(() -> Build.read(codec, bytes, ObjectCodec.FORMAT))
              .withMessageContaining("Register the same serializer");
        }
      }
    }
  }

  @Test
  void noSerializerReadsTheBytesOfAnother() {
    assertEachReadsOnlyItsOwn(
        new Length(2),
        null,
        new Metres(),
        new Feet(),
        new DeflateSerializer(new Metres()),
        new DeflateSerializer(new Feet()),
        new Metres() {});
    assertEachReadsOnlyItsOwn(5, null, new Negated());
    assertEachReadsOnlyItsOwn(new ArrayDeque<>(List.of(1)), null, new CollectionSerializer<>());
  }

  @Test
  void anAnonymousSerializerIsKnownByItsCode() {
    Serializer<?> one = new Metres() {};
    Serializer<?> equal = new Metres() {};
    Serializer<?> other =
        new Metres() {
          @Override
          public Length read(Kryo kryo, Input in, Class<? extends Length> type) {
            return new Length(in.readDouble() * 1000);
          }
        };
    assertEachReadsOnlyItsOwn(new Length(0), one, other);
    byte[] bytes = Build.store(codec(Length.class, one), new Length(2));
    assertThat(Build.read(codec(Length.class, equal), bytes, ObjectCodec.FORMAT))
        .isEqualTo(new Length(2));
  }

  @Test
  void aClassThatGainsASerialFormOrBecomesARecordIsRefused() {
    String make = " static Object make() { return new Box(1); }";
    String plain =
        "static class Box implements Serializable { int x; Box(int x) { this.x = x; } # }";
    Build old = Build.of(folder, plain.replace("#", "") + make);
    for (String edited :
        List.of(
            plain.replace("#", "private void readObject(ObjectInputStream in) {}"),
            "record Box(int x) implements Serializable {}")) {
      Build reader = Build.of(folder, edited + make);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> reader.open(old, "make"))
          .withMessageContaining("App$Box was another kind of class");
    }
  }

  @Test
  void aJvmWithOneMoreRegistrationJoinsAndFailsOnlyTheValuesThatUseIt() throws Exception {
    String address = "127.0.0.1:" + Sockets.freePort();
    String secret = "a secret that both of the builds know";
    Muster.Builder grown = Muster.builder().register(Length.class, new Metres());
    CompletableFuture<Job> starting =
        CompletableFuture.supplyAsync(
            Muster.builder().join(address, 0, 2).secret(secret)::start,
            body -> new Thread(body).start());
    try (Job one = grown.join(address, 1, 2).secret(secret).start();
        Job zero = starting.get()) {
      for (Job caller : List.of(zero, one)) {
        Length length = new Length(2);
        assertThatThrownBy(() -> caller.call(rank -> length.value()))
            .isInstanceOf(JobFailedException.class)
            .hasStackTraceContaining(Metres.class.getName());
        assertThat(caller.call(rank -> rank.id())).containsExactly(0, 1);
      }
    }
  }

  @Test
  void theProgramsFingerprintFollowsTheCodeThatItReachesAndNothingElse() {
    String members =
        """
        static Object main() { return (Rule) () -> Near.step(); }
        static class Near { static int step() { return Far.step(); } }
        static class Far { static { if (true) throw new AssertionError(); } static int step() { return 1; } }
        static class Unused { int x = 3; }
        """;
    String fingerprint = fingerprintOf(members);
    assertThat(fingerprint)
        .isNotEmpty()
        .isEqualTo(fingerprintOf("// A comment.\n\n" + members.replace("x = 3", "x = 4")))
        .isNotEqualTo(fingerprintOf(members.replace("return 1", "return 2")));
  }

  private String fingerprintOf(String members) {
    return ProgramFingerprint.of(Build.of(folder, members).type("App"));
  }
}
