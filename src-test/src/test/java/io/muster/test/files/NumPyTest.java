package io.muster.test.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.SharedFiles;
import io.muster.SharedFiles.Dtype;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.messages.Element;
import io.muster.test.messages.Memory;
import io.muster.test.messages.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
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

  /** Each is read in either byte order and element order, then written again as its own type. */
  @Test
  void typesThatJavaLacksAreReadAndWrittenBitForBit() throws Exception {
    String arrays =
        """
        random = np.random.default_rng(1)
        shape = (4, 128, 128)
        def upTo(code, limit):
            values = random.integers(0, limit, shape, code, endpoint=True)
            values[0, 0, 0] = limit
            return values
        def normal(): return random.normal(size=shape)
        arrays = {
            'UINT8': upTo('u1', 255), 'UINT32': upTo('u4', 2**32 - 1),
            'UINT64': upTo('u8', 2**53 - 1) << np.uint64(11),
            'FLOAT16': np.arange(2**16).astype('u2').view('f2').reshape(shape),
            'COMPLEX64': (normal() + 1j * normal()).astype('c8'),
            'COMPLEX128': normal() + 1j * normal()}
        """;
    python(
        arrays
            + """
            for name, array in arrays.items():
                for n in range(4):
                    dtype = array.dtype.newbyteorder('<>'[n % 2])
                    np.save(f'{name}-{n}.npy', array.astype(dtype, order='CF'[n // 2]))
            """);
    long[] shape = {4, 128, 128};
    onThreeRanks(
        world -> {
          for (String name : "UINT8 UINT32 UINT64 FLOAT16 COMPLEX64 COMPLEX128".split(" ", 0)) {
            for (int n = 0; n < 4; n++) {
              Path file = folder.resolve(name + "-" + n + ".npy");
              Dtype type = SharedFiles.dtype(world, file);
              assertThat(type).hasToString(name);
              Division box = Division.among(3, shape, new Random(n)).get(world.rank());
              Slice values =
                  Slice.of(new double[box.places().length * (name.startsWith("C") ? 2 : 1)]);
              SharedFiles.read(world, file, values, box.part());
              SharedFiles.write(
                  world, folder.resolve("again-" + file.getFileName()), values, box.part(), type);
            }
          }
        });
    python(
        arrays
            + """
            for name, array in arrays.items():
                for n in range(4):
                    got = np.load(f'again-{name}-{n}.npy')
                    numbers = ~np.isnan(array)
                    assert got.dtype == array.dtype and (np.isnan(got) != numbers).all(), name
                    assert got[numbers].tobytes() == array[numbers].tobytes(), (name, n)
            """);
  }

  @Test
  void doublesRoundAsNumPyRoundsThem() throws Exception {
    onThreeRanks(
        world -> {
          Random random = new Random(world.rank());
          double[] values =
              random
                  .doubles(50_000, -1, 1)
                  .map(x -> Math.scalb(x, 15 - random.nextInt(42)))
                  .toArray();
          SharedFiles.Part row =
              SharedFiles.part(
                  new long[] {3, 50_000}, new long[] {world.rank(), 0}, new int[] {1, 50_000});
          for (Dtype type : List.of(Dtype.FLOAT16, Dtype.FLOAT32, Dtype.FLOAT64)) {
            SharedFiles.write(world, folder.resolve(type + ".npy"), Slice.of(values), row, type);
          }
        });
    python(
        """
        for name in ['FLOAT16', 'FLOAT32']:
            rounded = np.load('FLOAT64.npy').astype(name.lower())
            assert np.load(name + '.npy').tobytes() == rounded.tobytes(), name
        """);
  }

  @Test
  void whatNoSliceHoldsIsRefusedByName() throws Exception {
    python(
        """
        np.save('unsigned.npy', np.array([1, 200, 3], 'u1'))
        np.save('records.npy', np.zeros(3, [('x', 'i1')]))
        np.save('objects.npy', np.array([1, 'a', None], object))
        np.savez_compressed(open('archive', 'wb'), np.zeros(3))
        """);
    Map<String, String> reasons =
        Map.of(
            "unsigned.npy", "the value 200 at index 1 does not fit a slice of byte",
            "records.npy", "records",
            "objects.npy", "'|O'",
            "archive", "it is an .npz");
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
