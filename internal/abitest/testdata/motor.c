#include "motor.h"
#include "motor.h"

#include "support.h"

static void run(void) {
    static Node node;
    static Message message = {.length = 30};
    Point point = {1, 2}, by = {10, 20};
    Reading reading = {0};
    Flags flags = {.ready = true, .level = -9, .class_ = 1};
    Packed packed = {'x', 0.5, 100};
    Aligned aligned = {1000};
    Sparse sparse = {.early = 1, .late = 20001};
    intptr_t *table = 0;
    uint16_t rows[4] = {1, 2, 3, 4};

    expect(0, motor_set_speed(1500, Drive_Reverse) && motor_speed() == 1500);
    same_float(1, motor_shift(point, &by, &reading).y, 22);
    expect(2, reading.whole == 0x700);
    same_double(3, motor_layouts(flags, packed, aligned, sparse), 21091.5);
    expect(4, motor_handler()(21) == 42);
    expect(5, motor_pointers(0, 0, 0, &node, &message, &table, rows, 0) == 34);
    expect(6, delete_(1) == 2);
    expect(7, offsetof(Sparse, late) == 12 && offsetof(Packed, wide) == 12);
}
