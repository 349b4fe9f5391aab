define function Agreed(items List<Any>): if Length(items) = 1 then First(items) else null
define function WholeDay(given Date): if day from given is null then null else given
define function HasCode(concept FHIR.CodeableConcept, codes List<String>):
  exists (concept.coding C where (C.system.value + '|' + C.code.value) in codes)
define function HasCondition(codes List<String>):
  exists ([Condition] C where HasCode(C.code, codes) and not exists (
    C.verificationStatus.coding S where S.code.value in { 'refuted', 'entered-in-error' }))
define function TimeOf(O FHIR.Observation):
  Coalesce((O.effective as FHIR.dateTime).value, (O.effective as FHIR.instant).value,
    (O.effective as FHIR.Period)."start".value, O.issued.value)
define function Newest(found List<FHIR.Observation>): // several, if their times cannot be ordered
  (Tuple { at: Max(found O return TimeOf(O)) }) T return found O where (TimeOf(O) < T.at) is not true
define function LatestValues(codes List<String>):
  flatten ((Newest([Observation] O where O.status.value in { 'final', 'amended', 'corrected' }
      and (HasCode(O.code, codes) or exists (O.component C where HasCode(C.code, codes))))) O
    return all if HasCode(O.code, codes) then { O.value }
      else O.component C where HasCode(C.code, codes) return all C.value)
define function Amount(Q FHIR.Quantity, whole FHIR.integer, unit String):
  if Q.comparator is null and unit in { Q.unit.value, Coalesce(Q.code.value, Q.unit.value, '1') }
  then Coalesce(Q.value.value, ToDecimal(whole.value)) else null
define function Spelling(V Any, known List<String>):
  First(((flatten (((V as FHIR.CodeableConcept).coding) C
      return { C.system.value + '|' + C.code.value, C.code.value, C.display.value }))
    union { (V as FHIR.CodeableConcept).text.value, (V as FHIR.string).value,
      ToString((V as FHIR.integer).value), ToString((V as FHIR.boolean).value) }) S
    where Lower(Trim(S)) in known)
