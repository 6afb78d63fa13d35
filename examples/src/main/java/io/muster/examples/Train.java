package io.muster.examples;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import java.io.PrintStream;
import java.util.Locale;

/**
 * Trains a linear classifier of documents by gradient descent, in the data-parallel way. Every rank
 * holds all the weights: one for each word and topic. In each step a rank takes the gradient of its
 * share of a batch, one {@code allReduce} of 4 MiB sums the gradients, and all ranks make the same
 * update.
 *
 * <p>The loss is the hinge loss, whose gradient holds small whole numbers. Floats add those exactly
 * in any order, so the weights have the same bits on any number of ranks.
 */
public record Train(int steps, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] train [--steps N]
        --steps N  batches of 256 documents, at least 200 (2000)
      """;

  private static final int WORDS = 1 << 16;
  private static final int TOPICS = 16;
  private static final int DOCUMENT_WORDS = 32;
  private static final int BATCH = 256;
  private static final int TEST_DOCUMENTS = 10_000;
  private static final float RATE = 0.03125f;
  private static final float DECAY = 0.9999f;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Train::parse).ifPresent(Muster::run);
  }

  static Train parse(Arguments arguments) {
    return new Train(arguments.integer("--steps", 2000, 200, Integer.MAX_VALUE), System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    Block mine = Block.of(BATCH, world);
    float[] weights = new float[WORDS * TOPICS];
    float[] gradient = new float[weights.length];

    world.barrier();
    long start = System.nanoTime();
    for (long step = 0; step < steps; step++) {
      for (int i = mine.start(); i < mine.end(); i++) {
        addGradient(Document.of(TEST_DOCUMENTS + step * BATCH + i), weights, gradient);
      }
      world.allReduce(Slice.of(gradient), Op.SUM);
      update(weights, gradient);
    }
    double seconds = (System.nanoTime() - start) / 1e9;

    long right = world.allReduce(countRight(Block.of(TEST_DOCUMENTS, world), weights), Op.SUM);
    long checksum = checksum(weights);
    boolean alike = world.allReduce(checksum, Op.MIN) == world.allReduce(checksum, Op.MAX);
    if (world.rank() == 0) {
      out.printf(
          Locale.ROOT, "train of %s steps, ranks %s, %.3f s%n", steps, world.size(), seconds);
      out.printf(
          Locale.ROOT, "accuracy %s of %s%nchecksum %016x%n", right, TEST_DOCUMENTS, checksum);
    }
    boolean learnt = right >= 0.9 * TEST_DOCUMENTS;
    Verdict.announce(world, out, alike && learnt, "one model that gets 90% of new documents right");
  }

  /** A word belongs to the topic that is its remainder by {@link #TOPICS}. */
  private record Document(int topic, int[] words) {
    /** Makes up a document. Half of its words are of its topic, and the rest are any words. */
    static Document of(long number) {
      long seed = number * (DOCUMENT_WORDS + 1);
      int topic = random(seed) % TOPICS;
      int[] words = new int[DOCUMENT_WORDS];
      for (int i = 0; i < DOCUMENT_WORDS; i++) {
        int word = random(seed + 1 + i) % WORDS;
        words[i] = i % 2 == 0 ? word : word - word % TOPICS + topic;
      }
      return new Document(topic, words);
    }

    private static int random(long seed) {
      long bits = (seed + 1) * 0x9e3779b97f4a7c15L;
      return (int) (((bits ^ (bits >>> 32)) * 0x9e3779b97f4a7c15L) >>> 33);
    }

    float[] scores(float[] weights) {
      float[] scores = new float[TOPICS];
      for (int word : words) {
        for (int each = 0; each < TOPICS; each++) {
          scores[each] += weights[word * TOPICS + each];
        }
      }
      return scores;
    }

    /** Returns the wrong topic with the highest score. */
    int rival(float[] scores) {
      int rival = topic == 0 ? 1 : 0;
      for (int each = 0; each < TOPICS; each++) {
        rival = each != topic && scores[each] > scores[rival] ? each : rival;
      }
      return rival;
    }
  }

  /** A document has a loss unless its topic leads every other by 1. */
  private static void addGradient(Document document, float[] weights, float[] gradient) {
    float[] scores = document.scores(weights);
    int rival = document.rival(scores);
    if (scores[document.topic()] < scores[rival] + 1) {
      for (int word : document.words()) {
        gradient[word * TOPICS + document.topic()] -= 1;
        gradient[word * TOPICS + rival] += 1;
      }
    }
  }

  /** Also clears the gradient for the next step. */
  private static void update(float[] weights, float[] gradient) {
    for (int i = 0; i < weights.length; i++) {
      weights[i] = DECAY * weights[i] - RATE * gradient[i];
      gradient[i] = 0;
    }
  }

  /** The training never sees these documents. */
  private static long countRight(Block documents, float[] weights) {
    long right = 0;
    for (int number = documents.start(); number < documents.end(); number++) {
      Document document = Document.of(number);
      float[] scores = document.scores(weights);
      right += scores[document.topic()] > scores[document.rival(scores)] ? 1 : 0;
    }
    return right;
  }

  private static long checksum(float[] weights) {
    long sum = 0;
    for (float weight : weights) {
      sum = 31 * sum + Float.floatToIntBits(weight);
    }
    return sum;
  }
}
