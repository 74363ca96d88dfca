/** The inner loops, in AssemblyScript, for WebAssembly's SIMD. lib/wasm.ts loads them. */

export * from "./cells";
export * from "./cross-tables";
export * from "./dictionary";
export { loadCodes, loadSlots, storeCodes, storeSlots } from "./entries";
export * from "./exp";
export * from "./packing";
export * from "./products";
export * from "./projection";
export * from "./records";
export { addGathered, addSteps, sumBySlot } from "./slots";
export * from "./sweep";
export * from "./tables";
export * from "./tally";
