export * from './blue-green';
export type { CustomProps } from './custom-props';
export * from './generated';
export * from './provider';
