package io.muster.test.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.messages.Element;
import io.muster.test.messages.Memory;
import io.muster.test.messages.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Beside the real NumPy, in the interpreter that {@code PYTHON} names or else the system's. */
@Tag("numpy")
class NumPyTest {
  private static final Map<Element, String> TYPES =
      Map.of(
          Element.BOOLEAN,
          "b1",
          Element.BYTE,
          "i1",
          Element.CHAR,
          "u2",
          Element.SHORT,
          "i2",
          Element.INT,
          "i4",
          Element.LONG,
          "i8",
          Element.FLOAT,
          "f4",
          Element.DOUBLE,
          "f8");

  private static final long[][] SHAPES = {{7}, {0, 3}, {3, 4, 5}, {2, 1, 3, 2}};

  /** Element i holds what {@link #valuesOf} says. */
  private static final String MODEL =
      """
      import numpy as np
      TYPES = 'b1 i1 u2 i2 i4 i8 f4 f8'.split()
      SHAPES = [(7,), (0, 3), (3, 4, 5), (2, 1, 3, 2)]
      def model(code, shape):
          numbers = np.arange(np.prod(shape, dtype=int)) * 257 - 1000
          return (numbers & 1 if code == 'b1' else numbers).astype(code).reshape(shape)
      """;

  @TempDir Path folder;

  private static long[] valuesOf(Element type, Division box) {
    return Arrays.stream(box.places()).map(place -> type.of(place * 257 - 1000)).toArray();
  }

  private void python(String script) throws IOException, InterruptedException {
    String interpreter = System.getenv().getOrDefault("PYTHON", "/usr/bin/python3");
    Process process =
        new ProcessBuilder(interpreter, "-c", MODEL + script)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  private static void onThreeRanks(Consumer<Communicator> body) {
    try (LocalJob job = LocalJob.start(Link.IN_JVM, 3)) {
      job.run(rank -> body.accept(rank.world()));
    }
  }

  @Test
  void numPyOpensWhatIsWrittenHere() throws Exception {
    onThreeRanks(
        world -> {
          for (Element type : TYPES.keySet()) {
            for (int i = 0; i < SHAPES.length; i++) {
              Division box = Division.among(3, SHAPES[i], new Random(i)).get(world.rank());
              Slice data = Memory.holding(type, Shape.PLAIN, valuesOf(type, box)).slice();
              SharedFiles.write(
                  world, folder.resolve(TYPES.get(type) + i + ".npy"), data, box.part());
            }
          }
        });
    python(
        """
        for code in TYPES:
            for i, shape in enumerate(SHAPES):
                for mode in [None, 'r'] if i != 1 else [None]:
                    got = np.load(f'{code}{i}.npy', mmap_mode=mode)
                    assert got.dtype == code and np.array_equal(got, model(code, shape)), (code, got)
        """);
  }

  @Test
  void everyVersionByteOrderAndElementOrderOfNumPysIsRead() throws Exception {
    python(
        """
        for code in TYPES:
            for i, shape in enumerate(SHAPES):
                for n in range(12):
                    array = model(code, shape).astype('<>'[n % 2] + code, order='CF'[n // 2 % 2])
                    with open(f'{code}{i}-{n}.npy', 'wb') as file:
                        np.lib.format.write_array(file, array, version=(1 + n // 4, 0))
        np.save('large.npy', np.asfortranarray(model('>f8', (90, 110, 130))))
        np.save('scalar.npy', model('i4', ()))
        """);
    onThreeRanks(
        world -> {
          for (Element type : TYPES.keySet()) {
            for (int i = 0; i < SHAPES.length; i++) {
              for (int n = 0; n < 12; n++) {
                assertReads(world, TYPES.get(type) + i + "-" + n + ".npy", type, SHAPES[i]);
              }
            }
          }
          assertReads(world, "large.npy", Element.DOUBLE, 90, 110, 130);
          assertReads(world, "scalar.npy", Element.INT);
        });
  }

  private void assertReads(Communicator world, String name, Element type, long... shape) {
    assertThat(SharedFiles.shape(world, folder.resolve(name))).isEqualTo(shape);
    Division box =
        world.rank() == 0
            ? Division.whole(shape)
            : Division.any(shape, new Random(name.hashCode() + world.rank()));
    long[] expected = valuesOf(type, box);
    Memory into =
        Memory.blank(type, world.rank() == 2 ? Shape.STRIDED : Shape.PLAIN, expected.length);
    SharedFiles.read(world, folder.resolve(name), into.slice(), box.part());
    into.assertHolds(expected, name);
  }

  @Test
  void typesThatJavaLacksAreRefusedByName() throws Exception {
    python(
        """
        np.save('unsigned.npy', np.array([1, 200, 3], 'u1'))
        np.save('records.npy', np.zeros(3, [('x', 'i1')]))
        np.save('objects.npy', np.array([1, 'a', None], object))
        """);
    Map<String, String> reasons =
        Map.of(
            "unsigned.npy",
            "NumPy's '|u1' [3], not byte[3]",
            "records.npy",
            "records",
            "objects.npy",
            "'|O'");
    onThreeRanks(
        world ->
            reasons.forEach(
                (name, reason) ->
                    assertThatThrownBy(
                            () ->
                                SharedFiles.read(
                                    world, folder.resolve(name), Slice.of(new byte[1])))
                        .isInstanceOf(MismatchException.class)
                        .hasMessageContaining(reason)));
  }
}
