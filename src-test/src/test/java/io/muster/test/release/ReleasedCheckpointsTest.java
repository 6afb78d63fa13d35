package io.muster.test.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import io.muster.runtime.checkpoint.Manifest;
import io.muster.test.release.StoredValues.Active;
import io.muster.test.release.StoredValues.Bean;
import io.muster.test.release.StoredValues.Celsius;
import io.muster.test.release.StoredValues.CelsiusSerializer;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens the checkpoints that each version of the format has left. The manifests name this class, so
 * it keeps its name. {@code -Drelease.record} records the present version, unless that exists.
 */
class ReleasedCheckpointsTest {
  private static final Path RELEASED = Path.of("released/checkpoints");
  private static final String COMMAND = "sun.java.command";

  private final String realCommand = System.getProperty(COMMAND);
  private final Map<Integer, Object> results = new ConcurrentHashMap<>();
  private final List<Long> steps = new ArrayList<>();

  @BeforeEach
  void poseAsTheProgram() throws IOException {
    System.setProperty(COMMAND, "Stored --share 100% é");
    Path present = RELEASED.resolve("v" + Manifest.VERSION);
    if (Boolean.getBoolean("release.record") && !Files.exists(present)) {
      run(Muster.builder(), present, true);
      Files.delete(present.resolve("muster.lock"));
      steps.clear();
    }
  }

  @AfterEach
  void restoreTheCommand() {
    System.setProperty(COMMAND, realCommand);
  }

  /** Leaves the result of one loop, and that of a second with its checkpoint at step 2. */
  private void run(Muster.Builder builder, Path folder, boolean fresh) {
    // A manifest hashes what the loop captures, and this test's other fields differ from run to
    // run.
    List<Long> made = steps;
    builder
        .ranks(3)
        .register(Celsius.class, new CelsiusSerializer())
        .set("muster.checkpoint-dir", folder.toString())
        .run(
            rank -> {
              Object values =
                  Resilient.run(
                      rank,
                      1,
                      0,
                      world -> {
                        assertThat(fresh).as("whether init may run").isTrue();
                        return List.of(
                                append(
                                    StoredValues.own(),
                                    StoredSinceVersion2.Own.create(),
                                    StoredCode.create(7)),
                                append(
                                    StoredValues.ofTheJdk(), StoredSinceVersion2.OfTheJdk.create()),
                                Active.create())
                            .get(world.rank());
                      },
                      (world, step, state) -> state);
              results.put(rank.id(), values);
              long sum =
                  Resilient.run(
                      rank,
                      2,
                      fresh ? 3 : 5,
                      world -> 100L * world.rank(),
                      (world, step, total) -> {
                        if (world.rank() == 0) {
                          made.add(step);
                        }
                        return total + step;
                      });
              assertThat(sum).isEqualTo(100L * rank.id() + (fresh ? 3 : 10));
            });
  }

  private static Object[] append(Object[] values, Object... more) {
    return Stream.concat(Stream.of(values), Stream.of(more)).toArray();
  }

  static IntStream versions() {
    return IntStream.rangeClosed(1, Manifest.VERSION);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void everyVersionResumesWithItsValuesWhateverIsRegistered(int version, @TempDir Path copy)
      throws IOException {
    for (Path file : files(RELEASED.resolve("v" + version))) {
      Files.copy(file, copy.resolve(file.getFileName()));
    }

    Muster.Builder builder =
        Muster.builder()
            .register(StoredValues.Point.class, Bean.class)
            .kryo(kryo -> kryo.register(StoredValues.Phase.class, 90));
    if (version >= 2) {
      // From this version on, the folder records that its job has finished.
      builder.set("muster.checkpoint-resume", "latest");
    }
    run(builder, copy, false);

    assertThat(steps).containsExactly(2L, 3L, 4L);
    Object[] own = (Object[]) results.get(0);
    Object[] ofTheJdk = (Object[]) results.get(1);
    if (version >= 2) {
      ((StoredSinceVersion2.Own) own[own.length - 2]).verify();
      ((StoredCode) own[own.length - 1]).verify(7);
      ((StoredSinceVersion2.OfTheJdk) ofTheJdk[ofTheJdk.length - 1]).verify();
      own = Arrays.copyOf(own, own.length - 2);
      ofTheJdk = Arrays.copyOf(ofTheJdk, ofTheJdk.length - 1);
    }
    assertOwnValues(own);
    assertThat(describe(ofTheJdk)).containsExactlyElementsOf(describe(StoredValues.ofTheJdk()));
    Active active = (Active) results.get(2);
    Active original = Active.create();
    assertThat(active.random().nextGaussian()).isEqualTo(original.random().nextGaussian());
    assertThat(active.random().nextLong()).isEqualTo(original.random().nextLong());
    assertThat(active.rule().applyAsLong(9)).isEqualTo(81);
    assertThat(active.failure())
        .isExactlyInstanceOf(IllegalStateException.class)
        .hasMessage("stored");
    assertThat(active.failure().getStackTrace()).isEqualTo(original.failure().getStackTrace());
  }

  private static void assertOwnValues(Object[] values) {
    assertThat(values)
        .usingRecursiveComparison()
        .withStrictTypeChecking()
        .withComparatorForType(Float::compare, Float.class)
        .withComparatorForType(Double::compare, Double.class)
        .isEqualTo(StoredValues.own());
    assertThat(values).contains(StoredValues.Marker.INSTANCE);
    assertThat(values)
        .filteredOn(Bean.Inner.class::isInstance)
        .singleElement()
        .satisfies(
            inner -> {
              Bean bean = ((Bean.Inner) inner).outer();
              assertThat(bean.next).isSameAs(bean);
              assertThat(bean.anything).isSameAs(bean.shared);
            });
  }

  /** Views and the JDK's private collections arrive as others that behave alike. */
  private static List<String> describe(Object[] values) {
    return Stream.of(values)
        .map(
            value ->
                (Modifier.isPublic(value.getClass().getModifiers())
                        ? value.getClass().getName() + " "
                        : "")
                    // Each JDK gives a new concurrent map its own size of table, and so its order.
                    + (value instanceof ConcurrentHashMap<?, ?> map ? new TreeMap<>(map) : value))
        .map(
            text ->
                text.replace("java.util.ArrayList ", "")
                    .replace("java.util.AbstractMap$SimpleImmutableEntry ", ""))
        .toList();
  }

  /** Or else an older release would misread what this one writes, instead of refusing it. */
  @Test
  void whatIsWrittenChangesOnlyWithTheVersion(@TempDir Path folder) throws IOException {
    run(Muster.builder(), folder, true);

    List<Path> recorded = files(RELEASED.resolve("v" + Manifest.VERSION));
    assertThat(recorded)
        .hasSize(13)
        .contains(RELEASED.resolve("v" + Manifest.VERSION + "/muster.finished"));
    for (Path file : recorded) {
      Path written = folder.resolve(file.getFileName());
      String name = file.getFileName().toString();
      if (name.endsWith(".manifest")) {
        assertThat(fixedLines(written)).as(name).isEqualTo(fixedLines(file));
      } else if (!name.contains("loop0") || name.endsWith(".rank0")) {
        assertThat(written).hasSameBinaryContentAs(file);
      } else {
        assertThat(written).isNotEmptyFile();
      }
    }
  }

  /**
   * Returns a manifest's lines. Those that follow this test's code, or the JDK's serial forms in
   * the first loop, keep only their keys and the lengths of their hashes.
   */
  private static List<String> fixedLines(Path manifest) throws IOException {
    boolean firstLoop = manifest.getFileName().toString().contains("loop0");
    return Files.readAllLines(manifest).stream()
        .map(line -> firstLoop && line.startsWith("part ") ? "part" : line)
        .map(
            line ->
                line.matches("(code|site|crc32c) .+")
                    ? line.split(" ", 2)[0] + " " + line.length()
                    : line)
        .toList();
  }

  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
