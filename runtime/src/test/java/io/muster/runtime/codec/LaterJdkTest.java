package io.muster.runtime.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.SimpleTimeZone;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The JDK's own classes, whose serial fields differ between its releases. */
@SuppressWarnings("JavaUtilDate")
class LaterJdkTest {
  @Test
  void aFormatArrivesWithItsPatternAndZone() {
    SimpleDateFormat dates = new SimpleDateFormat("yyyy-MM-dd HH", Locale.ROOT);
    dates.setTimeZone(new SimpleTimeZone(3_600_000, "one"));
    assertThat(Copies.of(dates).format(new Date(0))).isEqualTo("1970-01-01 01");
    assertThat(
            Copies.of(new DecimalFormat("0.00", new DecimalFormatSymbols(Locale.ROOT))).format(1))
        .isEqualTo("1.00");
  }

  @Test
  void aFieldThatTheReaderLacksIsDroppedAndOneThatTheWriterLacksIsZero() {
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 9);
    String here = "UUID:leastSigBits,mostSigBits";
    String there = "UUID:mostSigBits,otherJdkBits";
    String bytes = new String(codec.encode(new UUID(1, 2), Handles.NONE), ISO_8859_1);
    String edited = bytes.replace(asWritten(here), asWritten(there));
    assertThat(codec.decode(edited.getBytes(ISO_8859_1), Handles.NONE)).isEqualTo(new UUID(2, 0));
  }

  @Test
  void anEnumOfTheJdkMayGainConstantsAnywhereButNotReorderThem() {
    assertThat(readAs(Thread.State.RUNNABLE, "NEW,RUNNABLE,BLOCKED", "NEW,BLOCKED,PARKINGS"))
        .isSameAs(Thread.State.BLOCKED);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> readAs(Thread.State.RUNNABLE, "RUNNABLE", "PARKINGS"))
        .withMessageContaining("has no constant PARKINGS");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> readAs(Thread.State.NEW, "NEW,RUNNABLE", "RUNNABLE,NEW"))
        .withMessageContaining("had other fields or constants");
  }

  /** Reads a value as if a JDK with other names, of the same length, had written it. */
  private static Object readAs(Object value, String here, String there) {
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 9).acrossBuilds();
    String bytes = new String(codec.encode(value, Handles.NONE), ISO_8859_1);
    return codec.decode(bytes.replace(here, there).getBytes(ISO_8859_1), Handles.NONE);
  }

  private static String asWritten(String description) {
    ValueOutput out = new ValueOutput();
    out.writeString(description + SerialForm.checkOf(description));
    return new String(out.toBytes(), ISO_8859_1);
  }

  @Test
  void everyGeneratorGoesOnWhereItWas() {
    Stream<RandomGenerator> seeded =
        RandomGeneratorFactory.all()
            .filter(factory -> !factory.isStochastic())
            .map(factory -> factory.create(5));
    Stream.concat(seeded, Stream.of(new SplittableRandom(1).split()))
        .forEach(
            original -> {
              long unused = original.longs(21).sum();
              RandomGenerator copy = Copies.of(original);
              assertThat(copy).hasSameClassAs(original);
              assertThat(copy.longs(40).toArray()).isEqualTo(original.longs(40).toArray());
              if (original instanceof RandomGenerator.SplittableGenerator splittable) {
                assertThat(((RandomGenerator.SplittableGenerator) copy).split().nextLong())
                    .isEqualTo(splittable.split().nextLong());
              }
            });
  }
}
