package io.muster.test.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.messages.Element;
import io.muster.test.messages.Memory;
import io.muster.test.messages.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FileModelTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void whatSomeRanksWriteIsTheModelsFileAndAnyOthersReadIt(Link link) throws IOException {
    try (LocalJob job = LocalJob.start(link, 3, 2)) {
      for (int seed = 0; seed < 10; seed++) {
        Random random = new Random(100L * link.ordinal() + seed);
        long[] shape = random.longs(1 + random.nextInt(4), seed == 0 ? 0 : 1, 9).toArray();
        roundTrip(job, random, Element.values()[seed], shape);
      }
      // Several chunks, cut in the last dimension, in the middle one and in the first.
      long[][] large = {{2, 600_000}, {2, 700, 800}, {1500, 30, 25}, {1_100_000}};
      roundTrip(job, new Random(link.ordinal()), Element.LONG, large[link.ordinal()]);
    }
  }

  private void roundTrip(LocalJob job, Random random, Element type, long[] shape)
      throws IOException {
    long[] model = type.random(random.nextLong(), Division.whole(shape).places().length);
    boolean npy = random.nextBoolean();
    Path file = folder.resolve(npy ? "array.npy" : "array");
    List<Division> written = Division.among(1 + random.nextInt(5), shape, random);
    List<Division> read =
        Stream.generate(() -> Division.any(shape, random)).limit(1 + random.nextInt(5)).toList();
    Shape layout =
        model.length > 10_000 ? Shape.PLAIN : Shape.values()[random.nextInt(Shape.values().length)];
    String what = type + Arrays.toString(shape) + " " + layout;
    job.run(
        rank -> {
          int me = rank.world().rank();
          try (Communicator writers = rank.world().split(me < written.size() ? 0 : -1, 0)) {
            if (writers != null) {
              Memory data = Memory.holding(type, layout, valuesOf(written.get(me), model));
              SharedFiles.write(writers, file, data.slice(), written.get(me).part());
            }
          }
          try (Communicator readers = rank.world().split(me < read.size() ? 0 : -1, 0)) {
            if (readers != null) {
              long[] expected = valuesOf(read.get(me), model);
              Memory into = Memory.blank(type, layout, expected.length);
              SharedFiles.read(readers, file, into.slice(), read.get(me).part());
              into.assertHolds(expected, what);
              if (npy) {
                assertThat(SharedFiles.shape(readers, file)).isEqualTo(shape);
              }
            }
          }
        });
    byte[] bytes = Files.readAllBytes(file);
    int header = npy ? 128 : 0;
    assertThat(
            Arrays.mismatch(Arrays.copyOfRange(bytes, header, bytes.length), encode(type, model)))
        .as(what)
        .isEqualTo(-1);
  }

  private static long[] valuesOf(Division box, long[] model) {
    return Arrays.stream(box.places()).map(place -> model[(int) place]).toArray();
  }

  private static byte[] encode(Element type, long[] values) {
    byte[] bytes = new byte[values.length * type.bytes];
    for (int i = 0; i < bytes.length; i++) {
      long value = values[i / type.bytes];
      long bits =
          type == Element.FLOAT
              ? Float.floatToIntBits((float) Double.longBitsToDouble(value))
              : value;
      bytes[i] = (byte) (bits >> (8 * (i % type.bytes)));
    }
    return bytes;
  }

  @Test
  void slicesOfAnyLengthFollowEachOtherInRankOrder() throws IOException {
    Path file = folder.resolve("text");
    try (LocalJob job = LocalJob.start(Link.IN_JVM, 3)) {
      job.run(
          rank -> {
            int me = rank.world().rank();
            SharedFiles.write(
                rank.world(), file, Slice.of(List.of("one ", "", "three").get(me).getBytes(UTF_8)));
            byte[] third = new byte[3];
            SharedFiles.read(rank.world(), file, Slice.of(third));
            assertThat(new String(third, UTF_8)).isEqualTo(List.of("one", " th", "ree").get(me));
          });
    }
    assertThat(file).hasContent("one three");
  }

  @Test
  @Tag("soak")
  void anArrayOfOver2To31ElementsIsWrittenByColumnsAndReadAtItsEnd() throws IOException {
    Path file = folder.resolve("large.npy");
    int rows = 1_100_000;
    long[] shape = {rows, 2000};
    try (LocalJob job = LocalJob.start(Link.SHARED_MEMORY, 1, 1)) {
      job.run(
          rank -> {
            int me = rank.world().rank();
            byte[] source = new byte[rows + 1000];
            for (int i = 0; i < source.length; i++) {
              source[i] = (byte) (i % 101 + me);
            }
            // Each row is the one before, moved on by one.
            Slice half = Slice.of(source).strided(rows, 1000, 1);
            SharedFiles.write(
                rank.world(),
                file,
                half,
                SharedFiles.part(shape, new long[] {0, 1000L * me}, new int[] {rows, 1000}));
            byte[] last = new byte[2000];
            SharedFiles.read(
                rank.world(),
                file,
                Slice.of(last),
                SharedFiles.part(shape, new long[] {rows - 1 - me, 0}, new int[] {1, 2000}));
            for (int i = 0; i < last.length; i++) {
              assertThat(last[i]).isEqualTo((byte) ((rows - 1 - me + i % 1000) % 101 + i / 1000));
            }
          });
    }
    assertThat(Files.size(file)).isEqualTo(128 + 2000L * rows);
  }
}
