package io.muster.test.files;

import io.muster.SharedFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** One rank's box of an array, and the model of which elements that is. */
record Division(long[] shape, long[] start, int[] lengths) {
  static Division whole(long... shape) {
    return new Division(
        shape, new long[shape.length], Arrays.stream(shape).mapToInt(Math::toIntExact).toArray());
  }

  /** Halves boxes at random places, which leaves some empty and lines few of them up. */
  static List<Division> among(int ranks, long[] shape, Random random) {
    List<Division> boxes = new ArrayList<>(List.of(whole(shape)));
    while (boxes.size() < ranks) {
      Division box = boxes.remove(random.nextInt(boxes.size()));
      int d = random.nextInt(shape.length);
      int at = random.nextInt(box.lengths[d] + 1);
      boxes.add(box.with(d, box.start[d], at));
      boxes.add(box.with(d, box.start[d] + at, box.lengths[d] - at));
    }
    Collections.shuffle(boxes, random);
    return boxes;
  }

  static Division any(long[] shape, Random random) {
    Division box = whole(shape);
    for (int d = 0; d < shape.length; d++) {
      int from = random.nextInt(box.lengths[d] / 2 + 1);
      box = box.with(d, from, box.lengths[d] - from - random.nextInt(box.lengths[d] / 3 + 1));
    }
    return box;
  }

  Division with(int dimension, long from, int length) {
    Division box = new Division(shape, start.clone(), lengths.clone());
    box.start[dimension] = from;
    box.lengths[dimension] = length;
    return box;
  }

  SharedFiles.Part part() {
    return SharedFiles.part(shape, start, lengths);
  }

  /** Returns the place in the whole array of each element of the box. */
  long[] places() {
    long[] places = {0};
    for (int d = 0; d < shape.length; d++) {
      long[] next = new long[places.length * lengths[d]];
      for (int i = 0; i < next.length; i++) {
        next[i] = places[i / lengths[d]] * shape[d] + start[d] + i % lengths[d];
      }
      places = next;
    }
    return places;
  }
}
