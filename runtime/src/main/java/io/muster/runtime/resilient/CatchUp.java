package io.muster.runtime.resilient;

import io.muster.runtime.checkpoint.Captures;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Which loop a replacement has called. It runs the program from its start and may leave loops out,
 * so the order of its calls proves nothing. A named loop is known by its name. An unnamed one is
 * known by its call site and limit, and by the captured values that differ between the loops of
 * that site.
 *
 * @param loop the index of that loop, or {@link #NONE}
 * @param problem why there is none
 */
record CatchUp(int loop, String problem) {
  static final int NONE = -1;

  /**
   * Finds the loop.
   *
   * @param loops all that the job has called, ending with the one in which the others wait
   * @param begun whether all ranks have been in that last loop together
   */
  static CatchUp find(List<LoopCall> loops, boolean begun, Attendance.Entry replacement) {
    LoopCall call = replacement.call();
    int position = replacement.loop();
    int current = loops.size() - 1;
    List<Integer> ofSite = ofSite(loops, call);
    long[] varying =
        Captures.varyingPaths(ofSite.stream().map(loop -> loops.get(loop).captures()).toList());
    List<Integer> found =
        ofSite.stream()
            .filter(loop -> loop >= position)
            .filter(loop -> loops.get(loop).captures().agreesWith(call.captures(), varying))
            .filter(
                loop -> !(begun && ofSite.size() == 1 && mayBeNext(loops.get(loop), replacement)))
            .toList();
    boolean skipped = replacement.arrival() == Attendance.Arrival.SKIPPING;
    if (found.size() == 1) {
      return new CatchUp(found.get(0), "");
    } else if (found.size() > 1) {
      return new CatchUp(
          NONE,
          ("cannot tell which loop it has called at %s, since %s loops from there capture the same"
                  + " plain values. Give each its own name with Loop.name")
              .formatted(call.place(), found.size()));
    } else if (ofSite.isEmpty() && position == current && !skipped && !begun) {
      // The dead rank may have called this loop from a line that no other rank uses, and died
      // before it got there.
      return new CatchUp(current, "");
    }
    return new CatchUp(
        NONE,
        ("has called the loop %s, and the others are in the loop %s. They have not called that"
                + " one, or not with the values that it captures; Loop.name can say which is which")
            .formatted(call, loops.get(current)));
  }

  /**
   * Tells whether the replacement may have skipped the only loop that this call site has had so
   * far, and called the site's next one. With only one loop to go by, nothing shows which captured
   * values tell the site's loops apart, so any difference counts.
   */
  private static boolean mayBeNext(LoopCall only, Attendance.Entry replacement) {
    LoopCall call = replacement.call();
    return (replacement.mayRepeat() || !only.sharesStackWith(call))
        && only.captures().contradicts(call.captures());
  }

  private static List<Integer> ofSite(List<LoopCall> loops, LoopCall call) {
    if (!call.name().isEmpty()) {
      // Only a loop that failed can have the name of a later one, which tries it again.
      List<Integer> named = indexes(loops, loop -> loop.name().equals(call.name()));
      return named.subList(Math.max(0, named.size() - 1), named.size());
    }
    List<Integer> byStack =
        indexes(loops, loop -> loop.name().isEmpty() && loop.sharesStackWith(call));
    // A replacement may come to the line by another way than the dead rank did.
    return byStack.isEmpty()
        ? indexes(loops, loop -> loop.name().isEmpty() && loop.sharesPlaceWith(call))
        : byStack;
  }

  private static List<Integer> indexes(List<LoopCall> loops, Predicate<LoopCall> test) {
    return IntStream.range(0, loops.size()).filter(i -> test.test(loops.get(i))).boxed().toList();
  }
}
