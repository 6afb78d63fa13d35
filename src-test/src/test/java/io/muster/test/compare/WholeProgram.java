package io.muster.test.compare;

import io.muster.examples.Hello;
import io.muster.examples.Stencil;
import io.muster.examples.Train;
import io.muster.examples.nas.Cg;
import io.muster.examples.nas.Is;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * An example that has a C twin of the same name, arguments and output.
 *
 * @param answerPattern matches the lines that both sides must print alike
 * @param limitsByRanks the most that Muster's time may be over the twin's, with a JVM for each rank
 */
record WholeProgram(
    String label,
    Class<?> example,
    List<String> arguments,
    String answerPattern,
    Map<Integer, Double> limitsByRanks) {

  static final WholeProgram HELLO =
      new WholeProgram("hello", Hello.class, List.of(), "Hello from rank .*", Map.of(4, 3.5));
  static final WholeProgram CG_A =
      new WholeProgram("CG A", Cg.class, List.of("A"), "VERIFIED", Map.of(2, 2.0, 4, 3.0));
  static final WholeProgram CG_B =
      new WholeProgram("CG B", Cg.class, List.of("B"), "VERIFIED", Map.of(2, 1.1, 4, 1.1));
  static final WholeProgram IS_A =
      new WholeProgram("IS A", Is.class, List.of("A"), "VERIFIED", Map.of());
  static final WholeProgram IS_C =
      new WholeProgram(
          "IS C", Is.class, List.of("C", "--repeats", "8"), "VERIFIED", Map.of(2, 0.8));
  static final WholeProgram TRAIN =
      new WholeProgram(
          "train",
          Train.class,
          List.of("--steps", "40000"),
          "(accuracy|checksum) .*|VERIFIED",
          Map.of(2, 0.8));
  static final WholeProgram STENCIL =
      new WholeProgram(
          "stencil", Stencil.class, List.of(), "(residual|checksum) .*", Map.of(2, 1.6, 4, 1.6));

  static final List<WholeProgram> ALL = List.of(HELLO, CG_A, STENCIL, CG_B, IS_A, IS_C, TRAIN);

  /** Returns its name in {@code --groups}. */
  String group() {
    return label.toLowerCase(Locale.ROOT).replace(' ', '-');
  }

  double limit(int ranks) {
    return limitsByRanks.getOrDefault(ranks, Target.NONE);
  }

  void requireSameAnswer(String musterOutput, String twinOutput) {
    List<String> answer = answer(musterOutput);
    if (answer.isEmpty() || !answer.equals(answer(twinOutput))) {
      throw new IllegalStateException(
          "%s and its twin did not both print the same '%s'.\nMuster:\n%sOpen MPI:\n%s"
              .formatted(label, answerPattern, musterOutput, twinOutput));
    }
  }

  private List<String> answer(String output) {
    return output.lines().filter(line -> line.matches(answerPattern)).sorted().toList();
  }
}
