package pcode

import "slices"

// step runs one instruction. The verifier has made sure of its operands.
func (m *machine) step() {
	in := &m.function.code[m.next]
	m.next++
	m.counts[in.op]++
	m.steps--
	if m.steps < 0 {
		panic(malformed("the program has used up its steps"))
	}
	switch operand := in.operands[0]; in.op {
	case opLoadLocal:
		m.push(m.values[m.base+int(operand)])
	case opStoreLocal:
		m.values[m.base+int(operand)] = m.values[len(m.values)-1]
		m.pop()
	case opKeepLocal:
		m.values[m.base+int(operand)] = m.values[len(m.values)-1]
	case opPush, opPushSymbol:
		m.push(uint64(operand))
	case opPushSlot:
		m.push(m.slots[m.firstSlot+int(operand)])
	case opDrop:
		m.pop()
	case opJump:
		m.next = int(operand)
	case opJumpIf, opJumpUnless:
		if m.pop()&1 == truth(in.op == opJumpIf) {
			m.next = int(operand)
		}
	case opCheck:
		if m.pop()&1 == 0 {
			m.fail(in)
		}
	case opSelect:
		ifFalse, ifTrue := m.pop(), m.pop()
		m.push([2]uint64{ifFalse, ifTrue}[m.pop()&1])
	case opHeapLoad:
		m.push(m.load(m.pop()+uint64(in.operands[1]), operand))
	case opHeapStore, opCapture:
		value := m.pop()
		m.store(m.pop()+uint64(in.operands[1]), operand, value)
	default:
		if in.op.isNumeric() {
			m.compute(in)
		} else {
			m.control(in)
		}
	}
}

func (m *machine) compute(in *instruction) {
	if in.op < opAdd {
		m.push(unary(in, m.pop()))
		return
	}
	switch b, a, width := m.pop(), m.pop(), in.operands[0]; {
	case in.op < opDivS:
		m.push(integer(in.op, width, a, b))
	case in.op >= opFloatAdd:
		m.push(floating(in.op, width, a, b))
	case in.op >= opAddCheckedS:
		result, fits := checked(in.op, width, a, b)
		m.push(result)
		if !fits {
			m.fail(in)
		}
	case unsigned(b, width) == 0:
		panic(malformed("a division by zero has no CHECK before it"))
	default:
		m.push(divide(in.op, width, a, b))
	}
}

// control runs the instructions that deal with calls and with whole objects.
func (m *machine) control(in *instruction) {
	switch first, second := in.operands[0], in.operands[1]; in.op {
	case opEnter:
		m.enter()
	case opLeave:
		m.leave()
	case opCall:
		m.call(m.program.functionAt(uint64(first)))
	case opCallIndirect:
		at := len(m.values) - int(first) - 1
		pointer := m.values[at]
		m.values = slices.Delete(m.values, at, at+1)
		m.callThrough(pointer, first, second)
	case opApply:
		m.callThrough(m.load(m.load(m.values[len(m.values)-int(first)], 64), 64), first, second)
	case opHostCall:
		m.callHost(&hostCalls[first])
	case opSwitch:
		target, isListed := m.function.switches[in.operands[2]][unsigned(m.pop(), first)]
		m.next = target
		if !isListed {
			m.next = int(second)
		}
	case opMakeClosure:
		m.store(m.pop(), 64, uint64(first))
	case opStackAlloc:
		m.push(m.addSlot(uint64(first)))
	case opHeapAlloc:
		m.push(m.allocateBlock(m.pop()))
	case opHeapFree:
		size := m.pop()
		m.free(m.pop(), size)
	case opHeapMove:
		size, from := m.pop(), m.pop()
		copy(m.bytes(m.pop(), size, true), m.bytes(from, size, false))
	case opHeapFill:
		size, value := m.pop(), m.pop()
		bytes := m.bytes(m.pop(), size, true)
		for i := range bytes {
			bytes[i] = byte(value)
		}
	default:
		panic(malformed("UNREACHABLE has been reached"))
	}
}
