package io.muster.examples.heat;

import io.muster.Communicator;
import io.muster.Slice;
import io.muster.examples.Block;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;

/** Draws the plate, a pixel a cell. */
final class Picture {

  private Picture() {}

  /** Collective: rank 0 receives each strip straight into its columns, and writes the PNG. */
  static void write(Communicator world, Strip strip, Path file) throws IOException {
    if (world.rank() != 0) {
      world.gather(strip.interior(), null, 0, null);
      return;
    }
    int size = strip.rows();
    double[] plate = new double[size * size];
    Slice[] strips = new Slice[world.size()];
    Arrays.setAll(strips, rank -> view(plate, size, Block.of(size, rank, world.size())));
    int[] counts = Arrays.stream(strips).mapToInt(each -> (int) each.length()).toArray();
    world.gather(strip.interior(), Slice.concat(strips), 0, counts);

    double hottest = Math.max(Double.MIN_NORMAL, Arrays.stream(plate).max().orElseThrow());
    BufferedImage image = new BufferedImage(size, size, BufferedImage.TYPE_INT_RGB);
    for (int cell = 0; cell < plate.length; cell++) {
      image.setRGB(cell % size, cell / size, glow(plate[cell] / hottest));
    }
    try (OutputStream stream = Files.newOutputStream(file)) {
      ImageIO.write(image, "png", stream);
    }
  }

  private static Slice view(double[] plate, int size, Block columns) {
    return Slice.of(plate)
        .box(
            new int[] {size, size},
            new int[] {0, columns.start()},
            new int[] {size, columns.length()});
  }

  /** Goes from black at 0 through red and yellow to white at 1. */
  private static int glow(double heat) {
    return channel(3 * heat) << 16 | channel(3 * heat - 1) << 8 | channel(3 * heat - 2);
  }

  private static int channel(double level) {
    return (int) Math.round(255 * Math.max(0, Math.min(1, level)));
  }
}
